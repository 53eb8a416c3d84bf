package window

// A Tracker follows one partition's watermark, row by row.
type Tracker struct {
	Watermark int64
	Delay     int64
	// Horizon is the latest time that may move the watermark: the clock plus the skew that is allowed.
	Horizon int64
}

// Observe moves the watermark over the times of rows in arrival order. If any is late, it returns the
// watermark that each row met, reusing the memory of met. It also counts the rows beyond the horizon.
func (t *Tracker) Observe(times, met []int64) (_ []int64, ahead int) {
	met = met[:0]
	watermark, late := t.Watermark, false
	for _, time := range times {
		late = late || time < watermark
		if time > t.Horizon {
			ahead++
		} else {
			watermark = max(watermark, time-t.Delay)
		}
	}
	if late {
		watermark = t.Watermark
		for _, time := range times {
			met = append(met, watermark)
			if time <= t.Horizon {
				watermark = max(watermark, time-t.Delay)
			}
		}
	}
	t.Watermark = watermark
	return met, ahead
}
