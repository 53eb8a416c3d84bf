// Package jsonb is PostgreSQL's two JSON types. A Text is a json: valid JSON, kept as it was written.
// A Value is a jsonb, in the form below. Both are a Document, which is read in place.
//
// A Value is a tag byte and a body. It does not hold its own length, which its span or its container
// gives. This form is stored on disk, and must never change:
//
//	0x00         null
//	0x01 bytes   a string: UTF-8 with no escapes
//	0x02 digits  a number: the text form of a numeric
//	0x03 0|1     false or true
//	0xW4 items offsets  an array: the items are its elements
//	0xW5 items offsets  an object: the items are key, value, key, value...
//
// Each item is itself a Value, and a key is a string. Keys are distinct, and ordered by length and
// then by bytes. The offsets count from the tag: one for the start of each item, and a last one for the
// start of the offsets. Each is W bytes, little-endian: the least of 1, 2 and 4 that holds the last.
// So {"a": [true]} is
//
//	15  01 61  14 03 01 01 03  01 03 08
//
// An element is found in constant time, a field by binary search, and either is a slice of its
// container. With the offsets last, a container is written in one pass. Two Values have the same
// bytes exactly if they have the same text form; 1.0 and 1.00 differ, though they compare as equal.
//
// A Document of no bytes stands for one that is missing, as SQL's NULL does.
package jsonb
