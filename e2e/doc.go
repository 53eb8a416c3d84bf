// Package e2e tests the built program from outside: over the wire, on a terminal, beside brokers and databases, and
// across kills. It also runs the manual's examples. These share one package because each test binary takes seconds to link.
package e2e
