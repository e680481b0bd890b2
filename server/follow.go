package server

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"time"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/spec"
)

// FollowTokens keeps the named tokens in step with an intentd.yaml and the
// files that it names, until the server is closed. An edit holds within about
// a second. One that cannot be read is logged, and changes nothing. An
// edit to the other settings is logged too, since those take a restart.
//
// It returns at once, so call [Server.SetTokens] with the file's tokens first.
func (s *Server) FollowTokens(path string) {
	f := s.follower(path)
	go func() {
		poll := time.NewTicker(500 * time.Millisecond)
		defer poll.Stop()
		for {
			select {
			case <-poll.C:
				f.look()
			case <-s.closing.Done():
				return
			}
		}
	}()
}

type follower struct {
	server *Server
	path   string

	good      []spec.Token
	others    settings // as last seen
	last      reading
	complaint string // the last that was logged
}

func (s *Server) follower(path string) *follower {
	good := s.access.Load().named
	f := &follower{server: s, path: path, good: good}
	f.others = f.read().others
	f.last = reading{tokens: good, others: f.others}
	return f
}

type reading struct {
	tokens []spec.Token
	others settings
	err    error
}

// settings are all but the tokens, in a form that compares.
type settings struct {
	spec.Config
	timezone string
}

// look believes only what it reads twice: a file that is cut short while it is
// being saved can be valid, and lack the lines that limit its last token.
func (f *follower) look() {
	now := f.read()
	if before := f.last; !reflect.DeepEqual(now.tokens, before.tokens) || !reflect.DeepEqual(now.others, before.others) || fmt.Sprint(now.err) != fmt.Sprint(before.err) {
		f.last = now
		return
	}
	logger := f.server.config.Logger.With("file", f.path)
	if now.err == nil {
		if !reflect.DeepEqual(now.others, f.others) {
			logger.Warn("the settings were edited; all but `tokens` take a restart")
		}
		f.good, f.others = now.tokens, now.others
	}
	mistake := f.server.SetTokens(f.good) // their secrets' files may have changed
	complaint := fmt.Sprint(now.err, mistake)
	if complaint == f.complaint {
		return
	}
	f.complaint = complaint
	if now.err != nil {
		logger.Error("the settings cannot be read, so no token is added or revoked, and a restart would fail", "problems", linesOf(now.err))
	}
	if mistake != nil {
		logger.Error("a token has a problem, with which a restart would fail", "problem", mistake)
	}
}

func (f *follower) read() reading {
	config, err := loader.ReadConfig(f.path)
	switch info, statErr := os.Stat(f.path); {
	case len(f.good) == 0 && errors.Is(err, fs.ErrNotExist):
		return reading{others: f.others} // the file is optional
	case err != nil:
		return reading{err: err}
	case len(f.good) > 0 && statErr == nil && info.Size() == 0:
		return reading{err: errors.New("the file is empty; to revoke every token, write `tokens: []`")}
	}
	others := settings{*config, config.Timezone.String()}
	others.Tokens, others.Timezone = nil, nil
	return reading{tokens: config.Tokens, others: others}
}

// linesOf leaves out the excerpts of the file, which may hold a secret by mistake.
func linesOf(err error) (lines []string) {
	problems, ok := errors.AsType[loader.Diagnostics](err)
	if !ok {
		return []string{err.Error()}
	}
	for _, problem := range problems.Errors() {
		lines = append(lines, problem.String())
	}
	return lines
}
