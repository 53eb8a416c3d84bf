package datetime

// ParseDate reads a date. Like the other parsers, it never keeps text.
func ParseDate(text []byte) (int64, error) {
	if date, ok := scanISODate(text); ok {
		return date, nil
	}
	if local, _, ok := scanTimestamp(text); ok && len(text) <= isoDateLength {
		return local / MicrosPerDay, nil
	}
	m, err := readMoment(text, DateType, nil)
	switch {
	case err != nil:
		return 0, inputError(err, "date", text)
	case m.special != 0:
		return TimestampToDate(m.special, nil), nil
	case !DateInRange(m.date):
		return 0, outOfRange(`date out of range: "%s"`, string(text))
	}
	return m.date, nil
}

// ParseTime reads a time of day.
func ParseTime(text []byte) (int64, error) {
	if clock, ok := scanISOTime(text); ok {
		return clock, nil
	}
	m, err := readMoment(text, TimeType, nil)
	if err != nil {
		return 0, inputError(err, "time", text)
	}
	return m.clock, nil
}

// ParseTimestamp reads a timestamp without time zone. Any zone in the text is checked and ignored.
func ParseTimestamp(text []byte) (int64, error) {
	if local, _, ok := scanTimestamp(text); ok {
		return local, nil
	}
	m, err := readMoment(text, TimestampType, nil)
	if err != nil {
		return 0, inputError(err, "timestamp", text)
	}
	return m.timestamp(nil, text)
}

// ParseTimestampTZ reads an instant. The text is a local time of z unless it gives a zone of its own.
func ParseTimestampTZ(text []byte, z *Zone) (int64, error) {
	if local, offset, ok := scanTimestamp(text); ok {
		if offset == noOffset {
			return z.ToInstant(local), nil
		}
		if text[len(text)-1] != 'C' || z.periods[0].abbreviation != "UTC" || z.IsUTC() { // a zone such as UTC+3 redefines the word
			return local - offset, nil
		}
	}
	m, err := readMoment(text, TimestampTZType, z)
	if err != nil {
		return 0, inputError(err, TimestampTZType.String(), text)
	}
	if m.hasZone {
		z, m.clock = m.zone, m.clock-m.offset
	}
	return m.timestamp(z, text)
}

// A moment is what a text says of a date or time.
type moment struct {
	date, clock int64
	special     int64 // if not zero, the timestamp that a word such as epoch stands for
	hasZone     bool
	zone        *Zone // nil if the text gives only an offset
	offset      int64 // east of zone
}

func (m *moment) timestamp(z *Zone, text []byte) (int64, error) {
	if m.special != 0 {
		return m.special, nil
	}
	t, ok := z.instantOf(m.date, m.clock)
	if !ok {
		return 0, outOfRange(`timestamp out of range: "%s"`, string(text))
	}
	return t, nil
}
