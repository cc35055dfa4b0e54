package admin

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jmsgate/gateway/admin/api"
)

// decodeJSON refuses what it would otherwise lose: an unknown field, a second value, a stray byte.
func decodeJSON(text []byte, into any) error {
	if !utf8.Valid(text) {
		return invalid(`this is not UTF-8; write other bytes as {"base64": "..."}`)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	switch mismatch, mismatched := errors.AsType[*json.UnmarshalTypeError](err); {
	case mismatched && strings.Contains(mismatch.Field, "properties"):
		return invalid(`properties must be a list such as [{"name": "n", "type": "int", "value": "7"}]`)
	case mismatched:
		return invalid("%.100s cannot be the JSON %.100s", cmp.Or(mismatch.Field, "the whole"), mismatch.Value)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return invalid("the JSON is cut off")
	case err != nil:
		return invalid("this is not the JSON that is expected: %.300v", err)
	case len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0:
		return invalid("there is more after the end of the JSON")
	}
	return nil
}

// withoutBOM also reads UTF-16, as Windows PowerShell saves a command's output.
func withoutBOM(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// longLines is bufio.ScanLines, but for searching all of a line again after each read.
func longLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

// exportReader checks the frame of an export. Several may follow each other.
type exportReader struct {
	begun, ended bool
	messages     int64
}

// readExport gives each record to take, and names the line of a fault.
func readExport(body io.Reader, maxLine int, take func(r *api.Record, line int) error) error {
	lines := bufio.NewScanner(withoutBOM(body))
	lines.Buffer(nil, maxLine)
	lines.Split(longLines())
	var reader exportReader
	number := 1
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		record, err := reader.read(lines.Bytes())
		if err == nil {
			err = take(record, number)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return refusal(http.StatusRequestEntityTooLarge, "line %d is too long for a message within max_message_size", number)
	case err != nil:
		return invalid("line %d: %v", number, err)
	case !reader.begun:
		return invalid("the export is empty")
	case !reader.ended:
		return invalid("the export is cut off: there is no end after line %d", number-1)
	}
	return nil
}

func (e *exportReader) read(line []byte) (*api.Record, error) {
	var r api.Record
	err := decodeJSON(line, &r)
	switch {
	case r.Header != nil && e.begun && !e.ended:
		return nil, invalid("the export before this one is cut off")
	case r.Header != nil && r.Header.Format == api.ExportFormat && r.Header.Version != api.ExportVersion:
		return nil, invalid("the export has version %d, and this release reads %d", r.Header.Version, api.ExportVersion)
	case r.Header != nil && r.Header.Format == api.ExportFormat:
		*e = exportReader{begun: true}
	case !e.begun || e.ended || r.Header != nil:
		return nil, invalid("expected the header with which jmsgate export begins")
	case err != nil:
	case r.Error != "":
		return nil, invalid("the export failed here: %.300s", r.Error)
	case r.End != nil && r.End.Messages != e.messages:
		return nil, invalid("the end counts %d messages, and there are %d; if you left some out, correct it", r.End.Messages, e.messages)
	case r.End != nil:
		e.ended = true
	case r.Message != nil || r.Delayed != nil:
		e.messages++
	}
	if err == nil && partsOf(&r) != 1 {
		err = invalid("expected one of header, queue, subscription, message, delayed and end")
	}
	return &r, err
}

func partsOf(r *api.Record) (n int) {
	for _, has := range [...]bool{r.Header != nil, r.Queue != "", r.Subscription != nil, r.Message != nil, r.Delayed != nil, r.End != nil} {
		if has {
			n++
		}
	}
	return n
}
