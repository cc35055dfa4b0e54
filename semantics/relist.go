package semantics

// Relist makes sure that Destinations knows every queue of the shared backends. Unlike
// Destinations it waits for them, and so suits work that must not miss one.
func (b *Broker) Relist() error {
	for _, on := range b.backends {
		if !on.traits.Shared {
			continue
		}
		if err := b.relist(on); err != nil {
			return err
		}
	}
	return nil
}
