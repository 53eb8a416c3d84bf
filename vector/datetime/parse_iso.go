package datetime

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// The scanners here take the ISO 8601 forms that programs write, eight bytes at a time and without
// allocating. They decline anything else, bad input included, and leave it to readMoment.

// Each shape is eight bytes of text, the first in the lowest bits, with '0' for any digit. Adding its slack
// to a text's difference from it sets a byte's top bit if that byte does not fit.
const (
	yearMonthShape, yearMonthSlack = 0x2d_3030_2d_30303030, 0x7f_7676_7f_76767676   // 0000-00-
	monthDayShape, clockShape      = 0x3030_2d_3030_2d_3030, 0x3030_3a_3030_3a_3030 // 00-00-00 and 00:00:00
	threePairsSlack                = 0x7676_7f_7676_7f_7676
	millisShape, millisSlack       = 0x303030_2e_3030_3a_30, 0x767676_7f_7676_7f_76 // 0:00.000
	digitsShape, digitsSlack       = 0x3030303030303030, 0x7676767676767676
	topBits                        = 0x8080808080808080

	isoDateLength  = len("0000-00-00")
	isoClockLength = len("00:00:00")
	noOffset       = math.MinInt64
)

// pairs matches eight bytes to a shape. Each byte of the result is the two-digit number that begins there.
func pairs(text []byte, shape, slack uint64) (numbers uint64, ok bool) {
	digits := binary.LittleEndian.Uint64(text) ^ shape
	return digits*10 + digits>>8, (digits+slack|digits)&topBits == 0
}

// monthStarts holds the first day of each month of the years 0 to 399, and of the month after.
var monthStarts = func() (starts [400*12 + 1]int32) {
	for i := range int64(len(starts)) {
		starts[i] = int32(dateOf(i/12, i%12+1, 1))
	}
	return starts
}()

// isoDate checks and converts the pairs of "0000-00-" and of the "00-00-00" that overlaps it.
// It is dateOf and isCalendarDay, made small enough to inline.
func isoDate(head, tail uint64) (date int64, ok bool) {
	year, month, day := uint32(head&0xff*100+tail&0xff), uint32(uint8(tail>>24)-1), int32(uint8(tail>>48)-1)
	at := year%400*12 + min(month, 11)
	day += monthStarts[at]
	return int64(day + int32(year/400*daysPerEra)), year != 0 && month < 12 && day < monthStarts[at+1]
}

// isoClock checks and converts the pairs of "00:00:00".
func isoClock(numbers uint64) (clock int64, ok bool) {
	const mask, slack = 0xff_0000_ff_0000_ff, (128-60)<<48 | (128-60)<<24 | (128 - 24)
	numbers &= mask
	return int64(numbers&0xff*3600+numbers>>24&0xff*60+numbers>>48) * MicrosPerSecond, (numbers+slack)&topBits == 0
}

func scanISODate(text []byte) (int64, bool) {
	if len(text) != isoDateLength {
		return 0, false
	}
	head, headOK := pairs(text, yearMonthShape, yearMonthSlack)
	tail, tailOK := pairs(text[2:], monthDayShape, threePairsSlack)
	date, ok := isoDate(head, tail)
	return date, headOK && tailOK && ok
}

func scanISOTime(text []byte) (int64, bool) {
	if len(text) < isoClockLength {
		return 0, false
	}
	numbers, shapeOK := pairs(text, clockShape, threePairsSlack)
	clock, ok := isoClock(numbers)
	micros, end := scanISOFraction(text, isoClockLength)
	return clock + micros, shapeOK && ok && end == len(text)
}

// scanISOFraction reads a point and up to nine digits, if they are at that place, and returns where they end.
func scanISOFraction(text []byte, at int) (micros int64, end int) {
	if len(text) <= at || text[at] != '.' {
		return 0, at
	}
	start := at + 1
	from := min(start, len(text)-8) // near the end, load the last eight bytes and drop the first of them
	word := binary.LittleEndian.Uint64(text[from:])>>(8*uint(start-from)) ^ digitsShape
	count := bits.TrailingZeros64((word+digitsSlack|word)&topBits) / 8
	if count > fractionDigits {
		return roundISOFraction(text, start)
	}
	word &= 1<<(8*uint(count)) - 1
	word = word*10 + word>>8
	return int64(word&0xff*10_000 + word>>16&0xff*100 + word>>32&0xff), start + count
}

func roundISOFraction(text []byte, start int) (micros int64, end int) {
	const nanoDigits = 9
	var fraction int64
	for end = start; end < min(len(text), start+nanoDigits) && isDigit(text[end]); end++ {
		fraction = fraction*10 + int64(text[end]-'0')
	}
	return roundToMicros(float64(fraction) / float64(powersOfTen[end-start])), end
}

// scanISOTimestamp returns the local time, and the offset that follows it or noOffset.
func scanISOTimestamp(text []byte) (local, offset int64, ok bool) {
	const seconds, millis = len("0000-00-00 00:00:00"), len("0000-00-00 00:00:00.000")
	if len(text) < seconds {
		date, ok := scanISODate(text)
		return date * MicrosPerDay, noOffset, ok
	}
	head, headOK := pairs(text, yearMonthShape, yearMonthSlack)
	tail, tailOK := pairs(text[2:], monthDayShape, threePairsSlack)
	numbers, numbersOK := pairs(text[isoDateLength+1:], clockShape, threePairsSlack)
	if !headOK || !tailOK || !numbersOK || text[isoDateLength] != ' ' && text[isoDateLength] != 'T' {
		return 0, 0, false
	}
	date, dateOK := isoDate(head, tail)
	clock, clockOK := isoClock(numbers)
	if !dateOK || !clockOK {
		return 0, 0, false
	}
	local = date*MicrosPerDay + clock
	if len(text) == millis { // the commonest form
		if last, ok := pairs(text[millis-8:], millisShape, millisSlack); ok {
			return local + int64(last>>40&0xff*10+last>>56/10)*microsPerMilli, noOffset, true
		}
	}
	micros, end := scanISOFraction(text, seconds)
	switch {
	case end == len(text):
		return local + micros, noOffset, true
	case string(text[end:]) == "Z", string(text[end:]) == "+00", string(text[end:]) == " UTC":
		return local + micros, 0, true
	}
	offset, ok = scanISOOffset(text[end:])
	return local + micros, offset, ok
}

// scanISOOffset reads ±hh, ±hhmm or ±hh:mm.
func scanISOOffset(text []byte) (int64, bool) {
	var minutes int64
	switch {
	case len(text) == len("+0000"), len(text) == len("+00:00") && text[3] == ':':
		minutes = pairAt(text, len(text)-2)
	case len(text) != len("+00"):
		return 0, false
	}
	hours := pairAt(text, 1)
	offset, ok := clockOf(hours, minutes, 0, 0), hours <= maxOffsetHours && minutes < 60
	if text[0] == '-' {
		return -offset, ok
	}
	return offset, ok && text[0] == '+'
}

// pairAt returns a two-digit number, or 100 if there is none.
func pairAt(text []byte, at int) int64 {
	if !isDigit(text[at]) || !isDigit(text[at+1]) {
		return 100
	}
	return int64(text[at]-'0')*10 + int64(text[at+1]-'0')
}
