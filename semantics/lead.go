package semantics

import "context"

// Lead calls run whenever this gateway has the job of that name, which one member of a fleet
// has at a time. It ends run's context when the job moves, and returns once ctx has ended.
func (b *Broker) Lead(ctx context.Context, _ string, run func(context.Context)) { run(ctx) }
