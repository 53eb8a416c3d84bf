package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// Trips has so many deliveries in one file, as an application would export them, and a table of their couriers.
// It has what Nexmark lacks: text keys, floats, numerics, NULLs, quoted fields, text beyond ASCII and a header.
var Trips = Kind{"trips", fillTrips}

const (
	courierCount  = 6000
	customerCount = 600_000
	shopCount     = 5000
	meanTripGap   = 500 * time.Millisecond
	maxTripDelay  = 45 * time.Second // within the watermark's minute
	isoTime       = "2006-01-02T15:04:05.999999"
)

var (
	tripOrigin = time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	tripCities = strings.Split("London|São Paulo|New York|Berlin|Washington, D.C.|Zürich|Lagos|Kraków|Mumbai|Lyon|"+
		"Mexico City|Oslo|Montréal|Cape Town|İzmir|Porto|Ho Chi Minh City|Leeds|Malmö|Austin", "|")
	vehicles  = strings.Fields("bicycle scooter e-bike car van")
	words     = strings.Fields("amber birch cedar delta ember fern grove harbour iris juniper kestrel linden maple north olive pine")
	domains   = strings.Fields("example.com mail.example.org Example.NET post.example shop.example.com")
	shopForms = []string{"%s Kitchen %d", "%s's Deli %d", "%s, Sons & Co. %d", `The "%s" Café %d`, "%s Market %d"}
	notes     = []string{
		"Leave at the door", "Ring twice, then wait", `Gate code "%d", second door on the left`, "  call on arrival ",
		"Cold on arrival, asked for a REFUND", `Customer said "%d minutes late", wants a refund`, "Merci, à bientôt",
	}
)

type tripGenerator struct{ *rand.Rand }

func fillTrips(out *folder, size int, seed uint64) {
	g := tripGenerator{rand.New(rand.NewPCG(seed, 1))}
	couriers := out.table("couriers", 1, "courier fleet hired_on commission").withHeader()
	for n := range courierCount {
		couriers.write(courierName(n), g.maybe(0.8, g.pick(words)+" logistics"),
			tripOrigin.AddDate(0, 0, -g.IntN(2000)).Format(time.DateOnly), decimal(0.1+0.2*g.Float64(), 3))
	}
	trips := out.table("trips", 1, "trip_id started_at ended_at city courier vehicle customer shop address "+
		"lat lon distance_km fare tip rating prepaid status note").withHeader()
	for now := tripOrigin; trips.rows < size; now = now.Add(time.Duration(g.ExpFloat64() * float64(meanTripGap))) {
		g.writeTrip(trips, now.Add(time.Duration(g.Int64N(int64(maxTripDelay)))))
	}
}

func (g tripGenerator) writeTrip(trips *table, start time.Time) {
	city := g.skewed(len(tripCities))
	inCity := func(count int) int { return g.skewed(count/len(tripCities))*len(tripCities) + city }
	courier, customer, shop := inCity(courierCount), inCity(customerCount), inCity(shopCount)
	km := math.Exp(1 + 0.7*g.NormFloat64())
	status := "delivered"
	var end, tip, rating any
	if g.IntN(12) == 0 {
		status = g.pick([]string{"cancelled", "failed"})
	} else {
		end = start.Add(time.Duration((4 + km*(2+2*g.Float64())) * float64(time.Minute))).Format(isoTime)
		tip, rating = g.maybe(0.4, decimal(2*g.ExpFloat64(), 2)), g.maybe(0.6, 5-g.skewed(5))
	}
	trips.write(
		fmt.Sprintf("tr_%016x", g.Uint64()), start.Format(isoTime), end, tripCities[city],
		courierName(courier), vehicles[courier/len(tripCities)%len(vehicles)], customerName(customer),
		fmt.Sprintf(shopForms[shop/len(tripCities)%len(shopForms)], capital(words[shop%len(words)]), shop), g.address(),
		decimal(float64(5*city-40)+0.05*g.NormFloat64(), 6), decimal(float64(15*city-140)+0.05*g.NormFloat64(), 6),
		decimal(km, -1), decimal(2.5+km*(1+g.Float64()), 2), tip, rating,
		literal(strconv.FormatBool(g.IntN(4) > 0)), status,
		g.maybe(0.25, strings.Replace(g.pick(notes), "%d", strconv.Itoa(g.IntN(100)), 1)),
	)
}

func (g tripGenerator) address() string {
	street := fmt.Sprintf("%d %s Street", 1+g.IntN(300), capital(g.pick(words)))
	if g.IntN(2) == 0 {
		return street
	}
	return fmt.Sprintf("%s, Flat %d", street, 1+g.IntN(40))
}

// skewed returns a number below n, and favours the small ones.
func (g tripGenerator) skewed(n int) int { return int(float64(n) * g.Float64() * g.Float64()) }

func (g tripGenerator) pick(from []string) string { return from[g.IntN(len(from))] }

// maybe returns the value with some probability, and otherwise NULL.
func (g tripGenerator) maybe(probability float64, value any) any {
	if g.Float64() < probability {
		return value
	}
	return nil
}

func courierName(n int) string { return fmt.Sprintf("CR-%05d", n) }

func customerName(n int) string {
	return fmt.Sprintf("%s.%s%d@%s", words[n%len(words)], words[n/7%len(words)], n, domains[n/3%len(domains)])
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// decimal rounds to so many places, or with -1 keeps all of a float's digits.
func decimal(x float64, places int) literal { return literal(strconv.FormatFloat(x, 'f', places, 64)) }
