package avro

import (
	"encoding/hex"
	"math"
	"math/big"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A TimeUnit is a logical type that makes a time of a number.
type TimeUnit string

// The local ones are timestamps with no zone.
const (
	Date        TimeUnit = "date"
	TimeMillis  TimeUnit = "time-millis"
	TimeMicros  TimeUnit = "time-micros"
	Millis      TimeUnit = "timestamp-millis"
	Micros      TimeUnit = "timestamp-micros"
	Nanos       TimeUnit = "timestamp-nanos"
	LocalMillis TimeUnit = "local-timestamp-millis"
	LocalMicros TimeUnit = "local-timestamp-micros"
	LocalNanos  TimeUnit = "local-timestamp-nanos"
)

const (
	microsPerDay = 86_400_000_000
	unixDay      = datetime.UnixEpoch / microsPerDay
)

var errTimeRange = sqlerr.New(pgerrcode.DatetimeFieldOverflow, "date or time out of range")

func (u TimeUnit) isKnown() bool {
	switch u {
	case Date, TimeMillis, TimeMicros, Millis, Micros, Nanos, LocalMillis, LocalMicros, LocalNanos:
		return true
	}
	return false
}

// AppendJSON adds a number of the unit as a string that SQL's type reads. The extremes are the infinities.
func (u TimeUnit) AppendJSON(dst []byte, n int64) ([]byte, error) {
	switch {
	case n == math.MaxInt64 || u == Date && n == math.MaxInt32:
		return append(dst, `"infinity"`...), nil
	case n == math.MinInt64 || u == Date && n == math.MinInt32:
		return append(dst, `"-infinity"`...), nil
	case u == Nanos || u == LocalNanos:
		n = (n - (n%1000+1000)%1000) / 1000
	case u == TimeMillis || u == Millis || u == LocalMillis:
		if n < math.MinInt64/1000 || n > math.MaxInt64/1000 {
			return nil, errTimeRange
		}
		n *= 1000
	}
	dst = append(dst, '"')
	switch t := n + datetime.UnixEpoch; {
	case u == Date && datetime.DateInRange(n+unixDay):
		dst = datetime.AppendDate(dst, n+unixDay)
	case (u == TimeMillis || u == TimeMicros) && n >= 0 && n <= microsPerDay:
		dst = datetime.AppendTime(dst, n)
	case u == Date || u == TimeMillis || u == TimeMicros || n < math.MinInt64-datetime.UnixEpoch || !datetime.InRange(t):
		return nil, errTimeRange
	case u == Millis || u == Micros || u == Nanos:
		dst = datetime.AppendTimestampTZ(dst, t, datetime.UTC)
	default:
		dst = datetime.AppendTimestamp(dst, t)
	}
	return append(dst, '"'), nil
}

// AppendBytea adds bytes as a JSON string that bytea reads.
func AppendBytea(dst, raw []byte) []byte {
	return append(hex.AppendEncode(append(dst, `"\\x`...), raw), '"')
}

// AppendDecimal adds as a JSON number a two's complement integer, highest byte first, that is scale digits too large.
func AppendDecimal(dst, raw []byte, scale int) []byte {
	negative := len(raw) > 0 && raw[0] >= 0x80
	if len(raw) <= 8 {
		var n int64
		if negative {
			n = -1
		}
		for _, b := range raw {
			n = n<<8 | int64(b)
		}
		dst = strconv.AppendInt(dst, n, 10)
	} else {
		n := new(big.Int).SetBytes(raw)
		if negative {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		dst = n.Append(dst, 10)
	}
	if scale == 0 {
		return dst
	}
	return strconv.AppendInt(append(dst, 'e'), int64(-scale), 10)
}
