package admin

import (
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// series writes metrics that share some labels.
type series struct {
	out    chan<- prometheus.Metric
	labels prometheus.Labels
}

// with adds labels, each a name and then a value.
func (s series) with(pairs ...string) series {
	labels := prometheus.Labels{}
	maps.Copy(labels, s.labels)
	for pair := range slices.Chunk(pairs, 2) {
		labels[pair[0]] = strings.ToValidUTF8(pair[1], "?")
	}
	return series{s.out, labels}
}

func (s series) describe(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("jmsgate_"+name, help, nil, s.labels)
}

func (s series) gauge(name, help string, value int64) {
	s.out <- prometheus.MustNewConstMetric(s.describe(name, help), prometheus.GaugeValue, float64(value))
}

func (s series) counter(name, help string, value int64) {
	s.out <- prometheus.MustNewConstMetric(s.describe(name, help), prometheus.CounterValue, float64(value))
}

func flag(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
