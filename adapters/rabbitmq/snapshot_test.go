package rabbitmq

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"jmsgate/semantics"
)

func changeOf(writer, serial uint64, key, value string) piece {
	return piece{writer: writer, serial: serial, records: []semantics.Record{{Key: key, Value: []byte(value)}}}
}

func piecesOf(s snapshot, writer uint64) []piece {
	pieces, _ := s.split(writer)
	return pieces
}

func expectValue(t *testing.T, s snapshot, key, want string) {
	t.Helper()
	if got := string(s.values[key]); got != want {
		t.Errorf("%s is %.20q, want %.20q", key, got, want)
	}
}

func TestTheFirstFormatOfTheStateStillOpens(t *testing.T) {
	p, err := decodePiece([]byte("\x01\x00\x00\x00\x00\x00\x00\x00\x07\x02ra\x01x\x02rb\x00"))
	s := fold([]piece{p})
	if expectValue(t, s, "ra", "x"); err != nil || s.serial != 8 || s.values["rb"] == nil {
		t.Errorf("got %+v and %v", s, err)
	}
}

func TestStateOfALaterVersionIsRefused(t *testing.T) {
	if _, err := decodePiece([]byte{3}); err == nil || !strings.Contains(err.Error(), "version 3") {
		t.Errorf("got %v", err)
	}
}

func TestChangesThatComeAgainOrLateUndoNothing(t *testing.T) {
	first, second, other := changeOf(1, 1, "rk", "first"), changeOf(1, 2, "rk", "second"), changeOf(2, 1, "rk", "other")
	expectValue(t, fold([]piece{second, first}), "rk", "second")
	taken := piecesOf(fold([]piece{second, other}), 1)
	expectValue(t, fold(append([]piece{second, first}, taken...)), "rk", "other")
	expectValue(t, fold(append([]piece{changeOf(1, 3, "rk", "during the round")}, taken...)), "rk", "during the round")
}

func TestASnapshotThatWasCutShortDoesNotCount(t *testing.T) {
	large := strings.Repeat("x", pieceBytes/2)
	old := append(piecesOf(fold([]piece{changeOf(1, 1, "ra", large), changeOf(1, 2, "rb", large)}), 1), changeOf(1, 3, "rc", large))
	next := piecesOf(fold(old), 2)
	for stored := range len(next) + 1 {
		s := fold(slices.Concat(old, next[:stored]))
		for _, key := range []string{"ra", "rb", "rc"} {
			expectValue(t, s, key, large)
		}
		if stored > 0 && s.serial <= next[0].serial {
			t.Errorf("the serial %d is used again", s.serial)
		}
	}
	if len(next) < 3 {
		t.Errorf("the snapshot has %d parts", len(next))
	}
}

func TestASnapshotRemembersOnlyTheLatestWriters(t *testing.T) {
	var pieces []piece
	for writer := range uint64(3 * maxWriters) {
		pieces = piecesOf(fold(append(pieces, changeOf(writer, 1, "rk", fmt.Sprint(writer)))), writer)
	}
	s := fold(append(pieces, changeOf(3*maxWriters-2, 1, "rk", "again")))
	if expectValue(t, s, "rk", fmt.Sprint(3*maxWriters-1)); len(s.values) != 1+maxWriters {
		t.Errorf("the snapshot has %d keys", len(s.values))
	}
}

func FuzzPiece(f *testing.F) {
	records := []semantics.Record{{Key: "a", Value: []byte("1")}, {Key: "empty", Value: []byte{}}}
	f.Add(piece{parts: 1, records: records}.encode())
	f.Add(piece{writer: 5, records: append(records, semantics.Record{Key: "deleted"})}.encode())
	f.Fuzz(func(t *testing.T, encoded []byte) {
		p, err := decodePiece(bytes.Clone(encoded))
		if err != nil {
			return
		}
		fold([]piece{p})
		if again, err := decodePiece(p.encode()); err != nil || !reflect.DeepEqual(again, p) {
			t.Errorf("%+v came back as %+v and %v", p, again, err)
		}
	})
}
