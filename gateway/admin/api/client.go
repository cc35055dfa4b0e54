package api

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// ErrCutOff says that an answer of many lines ended before its last.
var ErrCutOff = errors.New("the gateway's answer was cut off")

// Client calls a gateway. A refusal is an *Error.
type Client struct {
	// URL is such as http://127.0.0.1:8161.
	URL            string
	User, Password string
	// HTTP is nil for the default client.
	HTTP *http.Client
}

// Call makes a request, and returns its answer. T is the type of the route's Answer.
func Call[T any](ctx context.Context, c *Client, route Route, q Query) (answer T, err error) {
	err = c.exchange(ctx, route, q, nil, &answer)
	return answer, err
}

// Do makes a request that has no answer.
func (c *Client) Do(ctx context.Context, route Route, q Query) error {
	return c.exchange(ctx, route, q, nil, nil)
}

// Send sends a message.
func (c *Client) Send(ctx context.Context, q Query, m Message) (sent Sent, err error) {
	body, err := json.Marshal(m)
	if err != nil {
		return sent, err
	}
	err = c.exchange(ctx, Send, q, bytes.NewReader(body), &sent)
	return sent, err
}

// Work runs a route that answers with Progress, and shows each line to report, if that is
// not nil. Only Restore has a body. The last line tells what was done, also with an error.
func (c *Client) Work(ctx context.Context, route Route, q Query, body io.Reader, report func(Progress)) (last Progress, err error) {
	answer, err := c.Open(ctx, route, q, body)
	if err != nil {
		return last, err
	}
	defer answer.Close()
	for lines := json.NewDecoder(answer); !last.Done; {
		var line Progress
		if err := lines.Decode(&line); err != nil {
			return last, fmt.Errorf("%w: %w", ErrCutOff, err)
		}
		if last = line; last.Error != "" {
			return last, errors.New(last.Error)
		}
		if report != nil {
			report(last)
		}
	}
	return last, nil
}

// Export writes an export to w, and fails unless it is whole. It counts the messages,
// and tells report, if that is not nil, after each.
func (c *Client) Export(ctx context.Context, q Query, w io.Writer, report func(messages int64)) (messages int64, err error) {
	answer, err := c.Open(ctx, Export, q, nil)
	if err != nil {
		return 0, err
	}
	defer answer.Close()
	for lines := bufio.NewReader(answer); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return messages, fmt.Errorf("%w: %w", ErrCutOff, err)
		}
		if _, err := w.Write(line); err != nil {
			return messages, err
		}
		switch key, _, _ := bytes.Cut(line, []byte(":")); string(key) {
		case `{"end"`:
			return messages, nil
		case `{"error"`:
			return messages, errorIn(line, "the export failed")
		case `{"message"`, `{"delayed"`:
			if messages++; report != nil {
				report(messages)
			}
		}
	}
}

func (c *Client) exchange(ctx context.Context, route Route, q Query, body io.Reader, into any) error {
	answer, err := c.Open(ctx, route, q, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	if into == nil {
		return nil
	}
	if err := json.NewDecoder(answer).Decode(into); err != nil {
		return fmt.Errorf("the answer of %s: %w", route.Path, err)
	}
	return nil
}

// Open makes a request, and returns its answer as it comes.
func (c *Client) Open(ctx context.Context, route Route, q Query, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, route.Method, strings.TrimRight(c.URL, "/")+route.Path, body)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = q.Encode()
	if c.User != "" {
		request.SetBasicAuth(c.User, c.Password)
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16)) // the status says enough without it
	refusal := errorIn(text, fmt.Sprintf("the server answered %s: %.200q", response.Status, bytes.TrimSpace(text)))
	refusal.Status = response.StatusCode
	return nil, refusal
}

func errorIn(text []byte, otherwise string) *Error {
	var e Error
	if json.Unmarshal(text, &e) != nil || e.Message == "" {
		return &Error{Message: otherwise}
	}
	return &e
}
