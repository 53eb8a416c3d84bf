package postgres

import (
	"maps"
	"slices"
)

// A Keyword is one of the grammar's.
type Keyword struct {
	Word string
	// Category is as in pg_get_keywords(): U for unreserved, C if it cannot name a function or type, T if it can
	// name only those, and R for reserved.
	Category string
	// BareLabel says that it can name an output column without AS.
	BareLabel bool
}

// Keywords returns them all, in order.
func Keywords() (keywords []Keyword) {
	categories, needAS := map[string]string{}, wordSet(wordsNeedingAS)
	for i, words := range []map[string]bool{wordSet(unreservedWords), columnNameWords, reservedWords, wordSet(functionNameWords)} {
		for word := range words {
			categories[word] = "UCRT"[i : i+1]
		}
	}
	for _, word := range slices.Sorted(maps.Keys(categories)) {
		keywords = append(keywords, Keyword{word, categories[word], !needAS[word]})
	}
	return keywords
}

const wordsNeedingAS = `
	array as char character create day except fetch filter for from grant group having hour intersect into isnull limit
	minute month notnull offset on order over overlaps precision returning second to union varying where window with
	within without year`

// functionNameWords are the reservedWords that can name a function or a type.
const functionNameWords = `
	authorization binary collation concurrently cross current_schema freeze full ilike inner is isnull join left like
	natural notnull outer overlaps right similar tablesample verbose`

const unreservedWords = `
	abort absent absolute access action add admin after aggregate also alter always asensitive assertion assignment at
	atomic attach attribute backward before begin breadth by cache call called cascade cascaded catalog chain
	characteristics checkpoint class close cluster columns comment comments commit committed compression conditional
	configuration conflict connection constraints content continue conversion copy cost csv cube current cursor cycle
	data database day deallocate declare defaults deferred definer delete delimiter delimiters depends depth detach
	dictionary disable discard document domain double drop each empty enable encoding encrypted enforced enum error
	escape event exclude excluding exclusive execute explain expression extension external family filter finalize first
	following force format forward function functions generated global granted groups handler header hold hour identity
	if immediate immutable implicit import include including increment indent index indexes inherit inherits inline input
	insensitive insert instead invoker isolation keep key keys label language large last leakproof level listen load
	local location lock locked logged mapping match matched materialized maxvalue merge method minute minvalue mode month
	move name names nested new next nfc nfd nfkc nfkd no normalized nothing notify nowait nulls object objects of off
	oids old omit operator option options ordinality others over overriding owned owner parallel parameter parser partial
	partition passing password path period plan plans policy preceding prepare prepared preserve prior privileges
	procedural procedure procedures program publication quote quotes range read reassign recursive ref referencing
	refresh reindex relative release rename repeatable replace replica reset restart restrict return returns revoke role
	rollback rollup routine routines rows rule savepoint scalar schema schemas scroll search second security sequence
	sequences serializable server session set sets share show simple skip snapshot source sql stable standalone start
	statement statistics stdin stdout storage stored strict string strip subscription support sysid system tables
	tablespace target temp template temporary text ties transaction transform trigger truncate trusted type types uescape
	unbounded uncommitted unconditional unencrypted unknown unlisten unlogged until update vacuum valid validate
	validator value varying version view views virtual volatile whitespace within without work wrapper write xml year yes
	zone`
