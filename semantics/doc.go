// Package semantics holds the JMS rules: messages, queues, subscriptions,
// sessions, transactions, delay and redelivery. Front ends turn a protocol into
// calls on a Session; adapters implement Backend. Nothing here knows a socket, a
// wire format or a backend's name. Section numbers (§) refer to Jakarta
// Messaging 3.1.
//
// Locks are taken in this order, and only those of the first line are held across I/O:
//
//	subscriptions.mu, followings.mu, journal.claiming, backend.creating, storedQueue.claiming,
//	Broker.mu, topicTree.mu or following.mu, queue.mu, and then any other
//
// Backend.Apply may be called under any of them, so a backend never calls back
// from inside Apply.
package semantics
