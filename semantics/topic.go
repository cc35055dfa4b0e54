package semantics

import (
	"slices"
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
	// loops marks a # or >, which takes any number of words.
	loops bool
}

func (t *topicTree) add(sub *subscription) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.root.add(sub)
}

// replace leaves no moment at which a message would find both, or neither.
func (t *topicTree) replace(old, next *subscription) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.root.remove(strings.Split(old.pattern().Name, wordSeparator), old)
	t.root.add(next)
}

func (n *topicNode) add(sub *subscription) {
	node := n
	for word := range strings.SplitSeq(sub.pattern().Name, wordSeparator) {
		if node.children == nil {
			node.children = map[string]*topicNode{}
		}
		if node.children[word] == nil {
			node.children[word] = &topicNode{loops: word == anyWords || word == anyRest}
		}
		node = node.children[word]
	}
	node.subscriptions.Add(sub.filter, sub)
}

func (t *topicTree) remove(sub *subscription) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.root.remove(strings.Split(sub.pattern().Name, wordSeparator), sub)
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
	if child := n.children[anyWords]; child != nil {
		dst = child.appendLoopMatches(dst, rest, hasRest, m)
	}
	if !hasRest {
		return n.subscriptions.AppendMatches(dst, m)
	}
	word, rest, hasRest := strings.Cut(rest, wordSeparator)
	for _, key := range [...]string{word, anyWord} {
		if child := n.children[key]; child != nil && !child.loops {
			dst = child.appendMatches(dst, rest, hasRest, m)
		}
	}
	return dst
}

// appendLoopMatches follows all the ways through the patterns under a # at once, since
// one may match a name in very many.
func (n *topicNode) appendLoopMatches(dst []*subscription, rest string, hasRest bool, m *Message) []*subscription {
	reached := n.reach(make([]*topicNode, 0, 8))
	for next := make([]*topicNode, 0, 8); hasRest; reached, next = next, reached[:0] {
		var word string
		word, rest, hasRest = strings.Cut(rest, wordSeparator)
		for _, node := range reached {
			if node.loops {
				next = node.reach(next)
			}
			next = node.children[anyWord].reach(node.children[word].reach(next))
		}
	}
	for _, node := range reached {
		dst = node.subscriptions.AppendMatches(dst, m)
	}
	return dst
}

// reach adds n, which may be nil, and what follows it with no word between.
func (n *topicNode) reach(reached []*topicNode) []*topicNode {
	if n == nil || slices.Contains(reached, n) {
		return reached
	}
	return n.children[anyRest].reach(n.children[anyWords].reach(append(reached, n)))
}
