package semantics

import (
	"strings"
	"sync"

	"jmsgate/semantics/selector"
)

// topicTree finds the subscriptions that want a message. A topic takes no memory
// of its own: it is only a path to subscriptions.
type topicTree struct {
	mu   sync.RWMutex
	root topicNode
}

// topicNode is one word of a pattern.
type topicNode struct {
	children      map[string]*topicNode
	subscriptions selector.Index[*subscription]
}

func (t *topicTree) add(sub *subscription) {
	t.mu.Lock()
	defer t.mu.Unlock()
	node := &t.root
	for word := range strings.SplitSeq(sub.topic.Name, wordSeparator) {
		if node.children == nil {
			node.children = map[string]*topicNode{}
		}
		if node.children[word] == nil {
			node.children[word] = &topicNode{}
		}
		node = node.children[word]
	}
	node.subscriptions.Add(sub.filter, sub)
}

func (t *topicTree) remove(sub *subscription) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.root.remove(strings.Split(sub.topic.Name, wordSeparator), sub)
}

func (n *topicNode) remove(words []string, sub *subscription) (empty bool) {
	if len(words) == 0 {
		n.subscriptions.Remove(sub.filter, sub)
	} else if n.children[words[0]].remove(words[1:], sub) {
		delete(n.children, words[0])
	}
	return len(n.children) == 0 && n.subscriptions.Len() == 0
}

func (t *topicTree) appendMatches(dst []*subscription, topic string, m *Message) []*subscription {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.root.appendMatches(dst, topic, true, m)
}

func (n *topicNode) appendMatches(dst []*subscription, rest string, hasRest bool, m *Message) []*subscription {
	if child := n.children[anyRest]; child != nil {
		dst = child.subscriptions.AppendMatches(dst, m)
	}
	if !hasRest {
		return n.subscriptions.AppendMatches(dst, m)
	}
	word, rest, hasRest := strings.Cut(rest, wordSeparator)
	for _, key := range [...]string{word, anyWord} {
		if child := n.children[key]; child != nil {
			dst = child.appendMatches(dst, rest, hasRest, m)
		}
	}
	return dst
}
