package loop

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/edit"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/internal/schema"
)

// TakesEdits reports whether a repair may come as changes to the last answer.
func (p *Pipeline) TakesEdits() bool {
	return !p.RepairWhole && !p.IsText() && edit.Suits(p.OutputShape())
}

// editPays reports whether the changes for that many findings should be at most half as long as the answer.
func editPays(answer jsonval.Value, findings int) bool {
	const bytesPerEdit, bytesPerChange = 100, 60
	size, _ := answer.Measure()
	return 2*(bytesPerEdit+bytesPerChange*findings) <= size
}

// applyEdit returns the whole reply that an edit amounts to, so that it can be
// read and checked as any other. If text is no edit, isEdit is false.
func (p *Pipeline) applyEdit(text string, dialect dialect, to jsonval.Value) (whole string, isEdit bool, err error) {
	if to.IsNull() || !p.TakesEdits() || !strings.Contains(text, `"op"`) && !strings.Contains(text, `"edits"`) {
		return "", false, nil
	}
	sent, _, problem := reply.Read(text, reply.Want{Types: schema.Object | schema.Array})
	if problem != nil || !edit.Is(sent) {
		return "", false, nil
	}
	edited, err := edit.Apply(to, sent)
	if err != nil {
		return "", true, err
	}
	return p.format(dialect).write(edited), true, nil
}

// editing is a model's record with edits. One whose edits keep failing is
// asked for whole answers, and only now and then for an edit again.
type editing struct {
	lock            sync.Mutex
	misses, skipped int
}

func (e *editing) worthAsking() bool {
	const missesAllowed, skipsBetweenTries = 3, 20
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.misses < missesAllowed {
		return true
	}
	e.skipped++
	return e.skipped%skipsBetweenTries == 0
}

func (e *editing) note(helped bool) {
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.misses++; helped {
		e.misses = 0
	}
}

// shortened warns of the lists that repairs left shorter than an earlier answer had them.
func shortened(attempts []engine.Attempt, final jsonval.Value) (warnings []string) {
	const most = 5
	var paths []string
	var compare func(path string, before, after jsonval.Value)
	compare = func(path string, before, after jsonval.Value) {
		had, has := len(before.Items()), len(after.Items())
		if has < had && len(paths) < most && !slices.Contains(paths, path) {
			paths = append(paths, path)
			warnings = append(warnings, fmt.Sprintf("A repair shortened `%s` from %d entries to %d.", jsonval.Dotted("/output"+path), had, has))
		}
		for i, item := range before.Items() {
			if has == had && item.Kind() >= jsonval.Array { // otherwise the entries do not pair up
				compare(path+"/"+strconv.Itoa(i), item, after.Items()[i])
			}
		}
		var now map[string]jsonval.Value
		for _, member := range before.Members() {
			if member.Value.Kind() < jsonval.Array {
				continue
			}
			if now == nil {
				now = make(map[string]jsonval.Value)
				for _, other := range after.Members() {
					now[other.Name] = other.Value
				}
			}
			compare(jsonval.Join(path, member.Name), member.Value, now[member.Name])
		}
	}
	for _, attempt := range attempts {
		compare("", hidden.Get(attempt.Answer), final)
	}
	return warnings
}
