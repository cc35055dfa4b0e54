// Package semantics holds the JMS rules: messages, queues, subscriptions,
// sessions, transactions, delay and redelivery. Front ends turn a protocol into
// calls on a Session; adapters implement Backend. Nothing here knows a socket, a
// wire format or a backend's name. Section numbers (§) refer to Jakarta
// Messaging 3.1.
//
// Locks are taken in this order. The first five are held across calls to a backend:
//
//	backlog.mu or journal.claiming, subscriptions.mu, followings.mu, Broker.changing, storedQueue.claiming,
//	Broker.mu or topicTree.mu or following.mu, queue.mu, bundle.mu, and then any other
//
// Backend.Apply may be called under any of them, so a backend never calls back
// from inside Apply.
package semantics
