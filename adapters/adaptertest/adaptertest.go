// Package adaptertest checks that an adapter keeps the contract of
// semantics.Backend. It assumes only what that contract promises, so every adapter
// passes the same suite, and none skips a part.
package adaptertest

import (
	"testing"

	"jmsgate/semantics"
)

// Harness prepares empty storage for one test, and returns the function that opens
// a backend on it. The suite closes each backend before it opens the next, which
// must find the data of the last.
type Harness func(t *testing.T) (open func() (semantics.Backend, error))

// Run runs the suite.
func Run(t *testing.T, harness Harness) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { c.test(NewRig(t, harness(t))) })
	}
}

var cases = []struct {
	name string
	test func(*Rig)
}{
	{"DeclareAndList", declareAndList},
	{"AwkwardNames", awkwardNames},
	{"OneClaimAtATime", oneClaimAtATime},
	{"DeleteRemovesAStore", deleteRemovesAStore},
	{"DeletedStoreDropsLaterBatches", deletedStoreDropsLaterBatches},

	{"MessagesComeBackWhole", messagesComeBackWhole},
	{"ReadingTakesNothing", readingTakesNothing},
	{"ReadKeepsToItsBudget", readKeepsToItsBudget},
	{"ReadStartsAnywhere", readStartsAnywhere},
	{"CopiesAreIndependent", copiesAreIndependent},
	{"NonPersistentKeepTheirPlace", nonPersistentKeepTheirPlace},
	{"WatcherHearsOfEveryMessage", watcherHearsOfEveryMessage},

	{"AcksInAnyOrder", acksInAnyOrder},
	{"SecondAckDoesNothing", secondAckDoesNothing},
	{"HeldMessageOutlastsTheRest", heldMessageOutlastsTheRest},
	{"EmptiedStoreStartsClean", emptiedStoreStartsClean},
	{"MarksReplaceAttempts", marksReplaceAttempts},
	{"AckOutlivesItsClaim", ackOutlivesItsClaim},

	{"StateRecords", stateRecords},
	{"MoveInOneBatch", moveInOneBatch},
	{"DoneComesInOrder", doneComesInOrder},
	{"DoneMayApply", doneMayApply},
	{"BatchIsFreeAfterDone", batchIsFreeAfterDone},
	{"ConcurrentSendersKeepTheirOrder", concurrentSendersKeepTheirOrder},
	{"CloseFinishesBatches", closeFinishesBatches},
	{"CallsAfterCloseFail", callsAfterCloseFail},
}
