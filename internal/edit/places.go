package edit

import (
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// Places returns where a sound edit changes the answer. Of a part that it writes anew, only what differs counts.
func Places(answer, edit jsonval.Value) (places []string) {
	changes, _ := changesIn(listIn(edit))
	parts := index{"": answer}
	for _, c := range changes {
		outer := holderOf(c.path)
		holder := parts.at(outer)
		inserts := c.op == add && c.path != "" && holder.Kind() == jsonval.Array
		switch {
		case inserts && c.path == outer+"/-":
			places = append(places, entry(outer, len(holder.Items())))
		case inserts || c.op == remove:
			places = append(places, c.path)
		default:
			places = differences(places, c.path, parts.at(c.path), c.value)
		}
	}
	return places
}

func holderOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

func entry(list string, index int) string { return list + "/" + strconv.Itoa(index) }

// index has parts by their paths, so that many changes to a wide object do not each search it.
type index map[string]jsonval.Value

func (parts index) at(path string) jsonval.Value {
	if part, known := parts[path]; known {
		return part
	}
	outer := holderOf(path)
	holder := parts.at(outer)
	if members := holder.Members(); len(members) == 0 {
		parts[path], _ = holder.At(path[len(outer):])
	} else if _, opened := parts[jsonval.Join(outer, members[0].Name)]; !opened {
		for _, member := range members {
			parts[jsonval.Join(outer, member.Name)] = member.Value
		}
	}
	return parts[path]
}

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
