// Package adaptertest checks that an adapter keeps the contract of
// semantics.Backend. It assumes only what that contract promises, so every adapter
// passes the same suite, and none skips a part.
package adaptertest

import (
	"testing"

	"jmsgate/semantics"
)

// Harness prepares empty storage for one test, and returns the function that opens
// a backend on it. Each backend must find the data of the last. The suite has two
// open at once, as two gateways would, only if their traits say Shared.
type Harness func(t *testing.T) (open func() (semantics.Backend, error))

// Run runs the suite.
func Run(t *testing.T, harness Harness) {
	run(t, harness, cases)
	probe := NewRig(t, harness(t))
	_, hasTopics := probe.Backend.(semantics.TopicBackend)
	probe.Close()
	if probe.shared {
		run(t, harness, sharedCases)
	}
	if hasTopics {
		run(t, harness, topicCases)
	}
}

func run(t *testing.T, harness Harness, cases []testCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { c.test(NewRig(t, harness(t))) })
	}
}

type testCase struct {
	name string
	test func(*Rig)
}

var cases = []testCase{
	{"DeclareAndList", declareAndList},
	{"AwkwardNames", awkwardNames},
	{"OneClaimAtATime", oneClaimAtATime},
	{"DepthCountsAllThatWaits", depthCountsAllThatWaits},
	{"DeleteRemovesAStore", deleteRemovesAStore},
	{"DeletedStoreDropsLaterBatches", deletedStoreDropsLaterBatches},

	{"MessagesComeBackWhole", messagesComeBackWhole},
	{"PrivateStoresKeepHeads", privateStoresKeepHeads},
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
	{"RecordsNeedTheirSends", recordsNeedTheirSends},
	{"RecordsComeAndGoWithSends", recordsComeAndGoWithSends},
	{"MoveInOneBatch", moveInOneBatch},
	{"DoneComesOutsideApply", doneComesOutsideApply},
	{"ChangesKeepTheOrderOfCalls", changesKeepTheOrderOfCalls},
	{"DoneMayApply", doneMayApply},
	{"BatchIsFreeAfterDone", batchIsFreeAfterDone},
	{"ConcurrentSendersKeepTheirOrder", concurrentSendersKeepTheirOrder},
	{"CloseFinishesBatches", closeFinishesBatches},
	{"CallsAfterCloseFail", callsAfterCloseFail},
}
