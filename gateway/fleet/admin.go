package fleet

import (
	"errors"
	"net/http"
)

// ServeAdmin passes to h the requests that other members make with RoundTrip. Only they reach it.
func (l *Links) ServeAdmin(h http.Handler) { l.admin.Store(&h) }

// RoundTrip implements http.RoundTripper. The host of the request's URL is another member.
func (l *Links) RoundTrip(r *http.Request) (*http.Response, error) {
	k, err := l.linkTo(r.URL.Host)
	if err != nil {
		if r.Body != nil {
			err = errors.Join(err, r.Body.Close())
		}
		return nil, err
	}
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Path = k.scheme, pathAdmin+r.URL.Path
	if r.URL.RawPath != "" {
		r.URL.RawPath = pathAdmin + r.URL.RawPath
	}
	response, err := k.client.RoundTrip(r)
	if err != nil {
		return nil, k.unavailable(err)
	}
	return response, nil
}

func (l *Links) serveAdmin(w http.ResponseWriter, r *http.Request) error {
	h := l.admin.Load()
	if h == nil {
		return errStarting
	}
	(*h).ServeHTTP(w, r)
	return nil
}
