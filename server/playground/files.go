package playground

import (
	"errors"
	"net/http"
	"time"

	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/playground/internal/folder"
)

// buffer is a file as the editor has it, saved or not.
type buffer struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

type listing struct {
	Intents []listedIntent           `json:"intents"`
	Others  map[folder.Kind][]string `json:"others"`
}

type listedIntent struct {
	Name     string    `json:"name"`
	Path     string    `json:"path"`
	State    string    `json:"state"`    // live, off, rejected (an older revision serves) or broken
	Revision string    `json:"revision"` // the live one
	Tables   string    `json:"tables"`   // the version of its rows
	Since    time.Time `json:"since"`    // a change has the page check its buffer again
}

func (p *playground) list(*http.Request, struct{}) (listing, *problem.Problem) {
	all := listing{Others: map[folder.Kind][]string{}}
	for _, file := range p.folder.Others() {
		all.Others[folder.KindOf(file)] = append(all.Others[folder.KindOf(file)], file)
	}
	for _, status := range p.catalog.Status() {
		if !p.folder.Has(status.File) { // the catalog waits to see if it comes back
			continue
		}
		intent := listedIntent{Name: status.Name, Path: status.File, State: "broken", Since: status.Since}
		if live := status.Live; live != nil {
			intent.Revision, intent.Tables = live.ID(), loop.Of(live).TablesRevision
			switch {
			case status.Problems.HasErrors():
				intent.State = "rejected"
			case live.Disabled():
				intent.State = "off"
			default:
				intent.State = "live"
			}
		}
		all.Intents = append(all.Intents, intent)
	}
	return all, nil
}

type readRequest struct {
	Path string `json:"path"`
}

// read gives a file that is not there an empty hash, which is also the base for creating it.
func (p *playground) read(_ *http.Request, in readRequest) (folder.File, *problem.Problem) {
	file, err := p.folder.Read(in.Path)
	if errors.Is(err, folder.ErrMissing) {
		return folder.File{}, nil
	}
	return file, fileProblem(in.Path, err)
}

type saveRequest struct {
	buffer
	Base string `json:"base"` // the hash of the content that the edit started from
}

type saved struct {
	Hash string `json:"hash"`
}

func (p *playground) save(_ *http.Request, in saveRequest) (saved, *problem.Problem) {
	hash, err := p.folder.Save(in.Path, in.Text, in.Base)
	return saved{hash}, fileProblem(in.Path, err)
}

type renameRequest struct {
	Path string `json:"path"`
	To   string `json:"to"`
}

func (p *playground) rename(_ *http.Request, in renameRequest) (struct{}, *problem.Problem) {
	return struct{}{}, fileProblem(in.To, p.folder.Rename(in.Path, in.To))
}

type deleteRequest struct {
	Path string `json:"path"`
	Base string `json:"base"` // the hash of the content that the person saw
}

func (p *playground) delete(_ *http.Request, in deleteRequest) (struct{}, *problem.Problem) {
	return struct{}{}, fileProblem(in.Path, p.folder.Delete(in.Path, in.Base))
}

func fileProblem(path string, err error) *problem.Problem {
	if err == nil {
		return nil
	}
	status := http.StatusUnprocessableEntity
	if errors.Is(err, folder.ErrChanged) || errors.Is(err, folder.ErrExists) {
		status = http.StatusConflict
	}
	return problem.New(status, "`%s` %v.", path, err)
}
