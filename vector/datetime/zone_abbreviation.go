package datetime

import (
	"strings"
	"sync"
)

// The abbreviations that PostgreSQL accepts by default.
var (
	// standardAbbreviations and daylightAbbreviations are listed by minutes east of UTC.
	standardAbbreviations = map[int64]string{
		-600: "HST TAHT", //nolint:misspell // Tahiti
		-570: "MART",
		-540: "AKST GAMT",
		-480: "PST",
		-420: "MST",
		-360: "CST GALT",
		-300: "ACT COT EST PET",
		-240: "AMT AST BOT",
		-210: "NFT NST",
		-180: "BRA BRT GFT PMST UYT WGT",
		-120: "FNT",
		-60:  "AZOT EGT",
		0:    "GMT UCT UT UTC WET Z ZULU",
		60:   "CET MET MEZ WAT",
		120:  "EET IST SAST",
		180:  "EAT FET",
		210:  "IRT",
		240:  "MUT RET SCT",
		270:  "AFT",
		300:  "MVT PKT TFT TJT UZT",
		345:  "NPT",
		360:  "ALMT BDT BTT XJT",
		390:  "MMT",
		420:  "CXT ICT WAST",
		480:  "AWST BNT BORT CCT HKT MYT PHT",
		525:  "ACWST",
		540:  "JAYT JST KST PWT",
		570:  "ACST CAST",
		600:  "AEST CHUT DDUT LIGT MPT PGT TRUT YAPT",
		630:  "LHST",
		660:  "PONT VUT",
		720:  "FJT GILT MHT NZST NZT TVT WAKT WFT",
		765:  "CHAST",
		780:  "TOT",
	}
	daylightAbbreviations = map[int64]string{
		-480: "AKDT",
		-420: "PDT",
		-360: "MDT",
		-300: "CDT",
		-240: "EDT",
		-180: "ADT CLST PYST",
		-150: "NDT",
		-120: "BRST PMDT UYST WGST",
		-60:  "FNST",
		0:    "AZOST EGST",
		60:   "BST WETDST",
		120:  "BDST CEST CETDST MEST MESZ METDST",
		180:  "EEST EETDST IDT",
		240:  "MSD",
		300:  "MUST",
		360:  "KGST PKST UZST YEKST",
		420:  "ALMST",
		480:  "WADT",
		540:  "AWSST ULAST WDT",
		600:  "KDT",
		630:  "ACDT ACSST CADT SADT",
		660:  "AEDT AESST",
		780:  "FJST NZDT",
		825:  "CHADT",
	}
	// regionalAbbreviations have meant several offsets, and so follow a zone.
	regionalAbbreviations = map[string]string{
		"America/Argentina/Buenos_Aires": "ART ARST",
		"America/Asuncion":               "PYT",
		"America/Caracas":                "VET",
		"America/Guyana":                 "GYT",
		"America/Santiago":               "CLT",
		"Antarctica/Davis":               "DAVT",
		"Antarctica/Mawson":              "MAWT",
		"Asia/Anadyr":                    "ANAST ANAT",
		"Asia/Ashgabat":                  "TMT",
		"Asia/Baku":                      "AZST AZT",
		"Asia/Bishkek":                   "KGT",
		"Asia/Colombo":                   "LKT",
		"Asia/Irkutsk":                   "IRKST IRKT",
		"Asia/Kamchatka":                 "PETST PETT",
		"Asia/Krasnoyarsk":               "KRAST KRAT",
		"Asia/Magadan":                   "MAGST MAGT",
		"Asia/Novosibirsk":               "NOVST NOVT",
		"Asia/Omsk":                      "OMSST OMST",
		"Asia/Singapore":                 "SGT",
		"Asia/Tbilisi":                   "GEST GET",
		"Asia/Ulaanbaatar":               "ULAT",
		"Asia/Vladivostok":               "VLAST VLAT",
		"Asia/Yakutsk":                   "YAKST YAKT",
		"Asia/Yekaterinburg":             "YEKT",
		"Asia/Yerevan":                   "AMST",
		"Atlantic/Stanley":               "FKST FKT",
		"Australia/Lord_Howe":            "LHDT",
		"Europe/Moscow":                  "MSK",
		"Europe/Volgograd":               "VOLT",
		"Indian/Chagos":                  "IOT",
		"Pacific/Easter":                 "EASST EAST",
		"Pacific/Fakaofo":                "TKT",
		"Pacific/Kiritimati":             "LINT",
		"Pacific/Kosrae":                 "KOST",
		"Pacific/Niue":                   "NUT",
		"Pacific/Rarotonga":              "CKT",
	}
)

var abbreviations = sync.OnceValue(func() map[string]func() *Zone {
	all := map[string]func() *Zone{}
	addFixed := func(table map[int64]string, daylight bool) {
		for minutes, names := range table {
			for name := range strings.FieldsSeq(names) {
				z := fixedZone(name, name, minutes*MicrosPerMinute)
				z.periods[0].daylight = daylight
				all[name] = func() *Zone { return z }
			}
		}
	}
	addFixed(standardAbbreviations, false)
	addFixed(daylightAbbreviations, true)
	for region, names := range regionalAbbreviations {
		for name := range strings.FieldsSeq(names) {
			all[name] = sync.OnceValue(func() *Zone {
				z := findZone(region)
				if meaning := z.abbreviations[name]; meaning != nil {
					return meaning()
				}
				return z
			})
		}
	}
	return all
})

// findAbbreviation returns what an abbreviation means, or nil. The session's zone, if any, has the first say.
func findAbbreviation(name string, session *Zone) *Zone {
	name = strings.ToUpper(name)
	if session != nil && session.abbreviations[name] != nil {
		return session.abbreviations[name]()
	}
	if session != nil && session.index == nil && name != "" && name == session.periods[0].abbreviation {
		return session
	}
	if meaning := abbreviations()[name]; meaning != nil {
		return meaning()
	}
	return nil
}
