package edit

import (
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// Places returns where a sound edit changes the answer. Of a part that it writes anew, only what differs counts.
func Places(answer, edit jsonval.Value) (places []string) {
	changes, _ := changesIn(listIn(edit))
	for _, c := range changes {
		outer := c.path[:max(strings.LastIndexByte(c.path, '/'), 0)]
		holder, _ := answer.At(outer)
		inserts := c.op == add && c.path != "" && holder.Kind() == jsonval.Array
		switch {
		case inserts && c.path == outer+"/-":
			places = append(places, entry(outer, len(holder.Items())))
		case inserts || c.op == remove:
			places = append(places, c.path)
		default:
			old, _ := answer.At(c.path)
			places = differences(places, c.path, old, c.value)
		}
	}
	return places
}

func entry(list string, index int) string { return list + "/" + strconv.Itoa(index) }

// differences takes null for absent, as some dialects write it.
func differences(places []string, path string, before, after jsonval.Value) []string {
	switch old, now := before.Items(), after.Items(); {
	case before.Kind() == jsonval.Object && after.Kind() == jsonval.Object:
		unmatched := make(map[string]jsonval.Value)
		for _, member := range before.Members() {
			unmatched[member.Name] = member.Value
		}
		for _, member := range after.Members() {
			places = differences(places, jsonval.Join(path, member.Name), unmatched[member.Name], member.Value)
			delete(unmatched, member.Name)
		}
		for _, member := range before.Members() {
			if !unmatched[member.Name].IsNull() {
				places = append(places, jsonval.Join(path, member.Name))
			}
		}
	case before.Kind() == jsonval.Array && after.Kind() == jsonval.Array:
		// Entries after one that came or went have only moved.
		for len(old) != len(now) && min(len(old), len(now)) > 0 && differences(nil, "", old[len(old)-1], now[len(now)-1]) == nil {
			old, now = old[:len(old)-1], now[:len(now)-1]
		}
		for i := range max(len(old), len(now)) {
			if i < min(len(old), len(now)) {
				places = differences(places, entry(path, i), old[i], now[i])
			} else {
				places = append(places, entry(path, i))
			}
		}
	case !before.Equal(after):
		places = append(places, path)
	}
	return places
}
