package rabbitmq

import (
	"context"
	"errors"
	"fmt"

	"jmsgate/semantics"
)

// Warnings names what is allowed, and may be a mistake: a native_name that does not
// exist yet, and a queue that is not safe to consume from.
func Warnings(o Options, needs semantics.Needs) (warnings []string, err error) {
	o = o.withDefaults()
	err = visit(o, "checking", func(ctx context.Context, c *connection) error {
		for _, d := range needs.Stores {
			if d.Kind != semantics.Queue {
				continue
			}
			warning, err := c.warningOf(ctx, o, d)
			if err != nil {
				return err
			}
			if warning != "" {
				warnings = append(warnings, fmt.Sprintf("%s: %s", d, warning))
			}
		}
		return nil
	})
	return warnings, err
}

func (c *connection) warningOf(ctx context.Context, o Options, d semantics.Destination) (string, error) {
	name, err := NativeName(o, d)
	if err == nil {
		_, err = c.inspect(ctx, name)
	}
	switch {
	case errors.Is(err, errNoQueue) && o.placement(d).NativeName != "":
		return fmt.Sprintf("its native_name %q is not a queue yet; its first use would make it", name), nil
	case errors.Is(err, errNoQueue):
		return "", nil
	case err != nil:
		return "", err
	}
	found, err := c.learn(ctx, name, firstGuess())
	if unfit := found.unfit(name); unfit != nil {
		return unfit.Error(), err
	}
	return found.risk(), err
}
