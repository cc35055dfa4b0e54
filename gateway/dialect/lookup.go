package dialect

// Of gives nil for a name that has no role.
func (s Spellings) Of(name []byte) *Spelling {
	if len(name) == 0 || !mayHaveRole[outline(name)] {
		return nil
	}
	return s[string(name)]
}

const outlineCount = 4096

// mayHaveRole has the outline of each spelling, which spares most properties a look-up in the map.
var mayHaveRole = func() (marked [outlineCount]bool) {
	for _, spellings := range []Spellings{OnSend, OnSubscribe, inAddress} {
		for name := range spellings {
			marked[outline([]byte(name))] = true
		}
	}
	return marked
}()

func outline(name []byte) uint {
	return (uint(len(name))*961 + uint(name[0])*31 + uint(name[len(name)-1])) % outlineCount
}
