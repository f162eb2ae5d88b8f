package slicemirror

type groupAndIP struct {
	group *group
	ip    string
}

// waitingList finds by IP the entries that have no slice yet.
type waitingList struct {
	entries map[groupAndIP][]*entry
	groups  map[string][]*group
}

func newWaitingList(groups []*group) *waitingList {
	w := &waitingList{entries: map[groupAndIP][]*entry{}, groups: map[string][]*group{}}
	for _, g := range groups {
		for i := range g.entries {
			e := &g.entries[i]
			if e.placed {
				continue
			}
			key := groupAndIP{g, e.ip()}
			if len(w.entries[key]) == 0 {
				w.groups[key.ip] = append(w.groups[key.ip], g)
			}
			w.entries[key] = append(w.entries[key], e)
		}
	}
	return w
}

// take removes and returns an entry of g with the given IP, or returns nil.
func (w *waitingList) take(g *group, ip string) *entry {
	key := groupAndIP{g, ip}
	queue := w.entries[key]
	if len(queue) == 0 {
		return nil
	}
	w.entries[key] = queue[1:]
	return queue[0]
}

// groupFor returns a group in which one of ips is waiting, or nil.
func (w *waitingList) groupFor(ips []string) *group {
	for _, ip := range ips {
		for len(w.groups[ip]) > 0 {
			g := w.groups[ip][0]
			if len(w.entries[groupAndIP{g, ip}]) > 0 {
				return g
			}
			w.groups[ip] = w.groups[ip][1:]
		}
	}
	return nil
}
