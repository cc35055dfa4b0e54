// Package packages tests each way of getting jmsgate, from a clone of the source and far from it.
package packages
