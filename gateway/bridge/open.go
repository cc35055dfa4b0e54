package bridge

import (
	"context"
	"errors"
)

func (b *bridge) openTarget(context.Context) (target, error) {
	if b.To.Remote == nil {
		return b.here, nil
	}
	return nil, errors.ErrUnsupported
}

func (b *bridge) openSource(context.Context) (source, error) {
	if b.From.Remote != nil {
		return nil, errors.ErrUnsupported
	}
	if err := b.here.subscribe(b.Spec, b.packer.marks.narrow(b.Selector)); err != nil {
		return nil, err
	}
	return b.here, nil
}
