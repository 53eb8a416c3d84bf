package datetime

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestCalendarAgreesWithTimePackage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range int64(2 * daysPerEra) {
		date := i - daysPerEra
		if date >= 0 {
			date = MinDate + random.Int64N(EndDate-MinDate)
		}
		want := time.Date(2000, 1, 1+int(date), 0, 0, 0, 0, time.UTC)
		wantYear, wantWeek := want.ISOWeek()
		year, month, day := civil(date)
		isoYear, week := isoWeek(date)
		if [...]int{int(year), int(month), int(day), int(weekday(date)), int(isoYear), int(week)} !=
			[...]int{want.Year(), int(want.Month()), want.Day(), int(want.Weekday()), wantYear, wantWeek} ||
			dateOf(year, month, day) != date || !isCalendarDay(year, month, day) {
			t.Fatalf("date %d is %d-%d-%d in week %d-%d, want %v", date, year, month, day, isoYear, week, want)
		}
	}
}

func TestZoneTablesAgreeWithTimePackage(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, name := range []string{"America/New_York", "Australia/Lord_Howe", "Africa/Casablanca", "Pacific/Apia", "Asia/Kolkata"} {
		zone, location := must(LoadZone(name)), must(time.LoadLocation(name))
		for range 20_000 {
			instant := random.Int64N(4*microsPerEra) - microsPerEra
			_, offset := time.UnixMicro(instant - UnixEpoch).In(location).Zone()
			local := zone.ToLocal(instant)
			if local != instant+int64(offset)*MicrosPerSecond {
				t.Fatalf("%s at %d: offset %d µs, want %d s", name, instant, local-instant, offset)
			}
			if back := zone.ToInstant(local); back < instant || zone.ToLocal(back) != local {
				t.Fatalf("%s at %d: comes back as %d", name, instant, back)
			}
		}
	}
}

// The scanners may decline any text, but what they take must mean what it does to the general reader.
func TestScannersAgreeWithGeneralReader(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	samples := []string{
		"3/1/2024 1:11 PM", "12/31/1999 12:00:59.25 AM", "2024/02/29 7:05 +0100", "2024-3-9 10:11:12 -08:00", "1/2/0300 0:00-05",
		"2024-02-29 23:59:59.1234565+05:30", "0001-12-31T00:00:00Z", "1999-01-01 10:20:30.5-0800", "2023-02-28 01:02:03 UTC", "2100-02-28 19:50:50.987",
	}
	const alphabet = "0123456789012-:/.+ TZ\xb0\xff"
	taken := 0
	for range 100_000 {
		text := []byte(samples[random.IntN(len(samples))])
		text[random.IntN(len(text))] = alphabet[random.IntN(len(alphabet))]
		text = text[:len(text)-random.IntN(2)*random.IntN(len(text))]
		local, offset, ok := scanTimestamp(text)
		if !ok {
			continue
		}
		taken++
		m, err := readMoment(text, TimestampTZType, UTC)
		if err != nil || m.date*MicrosPerDay+m.clock != local || m.hasZone != (offset != noOffset) || m.hasZone && m.offset != offset {
			t.Fatalf("%q: scanned %d%+d, read %+v, %v", text, local, offset, m, err)
		}
	}
	if taken < 10_000 {
		t.Errorf("the scanners took only %d texts", taken)
	}
}

func TestPatternResolution(t *testing.T) {
	for template, want := range map[string]int64{
		"YYYY-MM-DD": MicrosPerDay, `Day "HH"`: MicrosPerDay, "DD AM": MicrosPerHour, "HH24:MI": MicrosPerMinute,
		"SSSS": MicrosPerSecond, "SS.FF2": 10_000, "US": 1, "YYYY OF": 0,
	} {
		if got := CompilePattern(template).Resolution(); got != want {
			t.Errorf("%s: %d, want %d", template, got, want)
		}
	}
}
