// Package simulation tests the engine's promises under faults. It has only tests.
//
// A seed draws a schema, views, writes, definitions, subscribers and the clock, and runs them on a disk in memory.
// At drawn file operations the power is cut or the disk returns errors, and each start has other workers and memory.
// Tables are compared with a model, views with their queries, and subscribers with what they were shown before.
//
// A statement that a crash has undone is sent again, so a seed's statements are the same on every run. The timing of
// goroutines, checkpoints and garbage collection is not, and so neither is the work in which a fault falls.
package simulation
