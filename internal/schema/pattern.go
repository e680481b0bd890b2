package schema

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/lazy"
)

// patternTime bounds one backtracking match, and also all those of one check
// together, beyond what their length earns them.
const patternTime = time.Second

// compilePattern prefers RE2, which runs in linear time. What only ECMAScript
// has (lookaround, backreferences, \uXXXX) needs an engine that backtracks.
func compilePattern(source string) (jsonschema.Regexp, error) {
	linear, err := regexp.Compile(source)
	if err == nil {
		return linear, nil
	}
	ecma, ecmaErr := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if ecmaErr != nil {
		// Without the Unicode flag ECMAScript forgives needless escapes such as \_.
		if ecma, ecmaErr = regexp2.Compile(source, regexp2.ECMAScript); ecmaErr != nil {
			return nil, err
		}
	}
	ecma.MatchTimeout = patternTime
	return backtracking{ecma}, nil
}

// backtracking is a pattern that may run out of time.
type backtracking struct{ *regexp2.Regexp }

// MatchString has no way to say "undecided", and under `not` a false would
// make a value valid. So it abandons the whole validation instead.
func (b backtracking) MatchString(s string) bool {
	matched, err := b.Regexp.MatchString(s)
	if err != nil {
		panic(gaveUp{pattern: b.String()})
	}
	return matched
}

// gaveUp is the panic that stops the library, which cannot be cancelled.
type gaveUp struct {
	pattern string // the pattern that took too long, if that is the reason
}

func patternMistake(err error) string {
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		switch mistake.Code {
		case syntax.ErrMissingBracket:
			return "a `[` is never closed"
		case syntax.ErrMissingParen:
			return "a `(` is never closed"
		case syntax.ErrUnexpectedParen:
			return "a `)` closes nothing"
		case syntax.ErrMissingRepeatArgument, syntax.ErrInvalidRepeatOp:
			return "`" + mistake.Expr + "` has nothing before it to repeat"
		case syntax.ErrInvalidCharRange:
			return "`" + mistake.Expr + "` is not a range of characters"
		case syntax.ErrInvalidRepeatSize:
			return "`" + mistake.Expr + "` must give the smaller count first"
		case syntax.ErrTrailingBackslash:
			return "it ends in a backslash"
		}
	}
	return "its brackets, groups or backslashes do not add up"
}

var slashed = lazy.Regexp(`^/(\^.*/[gimsu]*|.*\$/[gimsu]*|.+/(g|i|gi|ig))$`)

// IsSlashed reports whether a pattern is written between slashes, as in JavaScript.
func IsSlashed(pattern string) bool { return slashed().MatchString(pattern) }

var classOrBackspace = lazy.Regexp(`\\.|\[(?:\\.|[^\]])*\]|\x08`)

// RestoreWordEdges puts back each \b that double quotes have made a backspace.
func RestoreWordEdges(pattern string) string {
	if !strings.Contains(pattern, "\b") {
		return pattern
	}
	return classOrBackspace().ReplaceAllStringFunc(pattern, func(part string) string {
		if part == "\b" {
			return `\b`
		}
		return part
	})
}
