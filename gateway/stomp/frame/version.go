package frame

import "strconv"

// Version is a STOMP protocol version. Later versions compare greater.
type Version uint8

// The protocol versions.
const (
	V10 Version = iota
	V11
	V12
)

var versionNames = [...]string{V10: "1.0", V11: "1.1", V12: "1.2"}

// String returns the version as the version header spells it.
func (v Version) String() string {
	if int(v) < len(versionNames) {
		return versionNames[v]
	}
	return "Version(" + strconv.Itoa(int(v)) + ")"
}

// ParseVersion is the inverse of String.
func ParseVersion(name string) (Version, bool) {
	for v, known := range versionNames {
		if name == known {
			return Version(v), true
		}
	}
	return V10, false
}
