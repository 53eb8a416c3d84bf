package pgcatalog

// The relations here list what the engine does not have, and so have no rows.
func init() {
	define(1417, "pg_catalog.pg_foreign_server", `oid oid, srvname name, srvowner oid, srvfdw oid, srvtype text, srvversion text,
		srvacl _aclitem, srvoptions _text`, nil)
	define(1418, "pg_catalog.pg_user_mapping", `oid oid, umuser oid, umserver oid, umoptions _text`, nil)
	define(2224, "pg_catalog.pg_sequence", `seqrelid oid, seqtypid oid, seqstart int8, seqincrement int8, seqmax int8, seqmin int8,
		seqcache int8, seqcycle bool`, nil)
	define(2328, "pg_catalog.pg_foreign_data_wrapper", `oid oid, fdwname name, fdwowner oid, fdwhandler oid, fdwvalidator oid,
		fdwacl _aclitem, fdwoptions _text`, nil)
	define(2396, "pg_catalog.pg_shdescription", `objoid oid, classoid oid, description text`, nil)
	define(2607, "pg_catalog.pg_conversion", `oid oid, conname name, connamespace oid, conowner oid, conforencoding int4,
		contoencoding int4, conproc regproc, condefault bool`, nil)
	define(2611, "pg_catalog.pg_inherits", `inhrelid oid, inhparent oid, inhseqno int4, inhdetachpending bool`, nil)
	define(2616, "pg_catalog.pg_opclass", `oid oid, opcmethod oid, opcname name, opcnamespace oid, opcowner oid, opcfamily oid,
		opcintype oid, opcdefault bool, opckeytype oid`, nil)
	define(2620, "pg_catalog.pg_trigger", `oid oid, tgrelid oid, tgparentid oid, tgname name, tgfoid oid, tgtype int2, tgenabled char,
		tgisinternal bool, tgconstrrelid oid, tgconstrindid oid, tgconstraint oid, tgdeferrable bool, tginitdeferred bool, tgnargs int2,
		tgattr int2vector, tgargs bytea, tgqual pg_node_tree, tgoldtable name, tgnewtable name`, nil)
	define(2753, "pg_catalog.pg_opfamily", `oid oid, opfmethod oid, opfname name, opfnamespace oid, opfowner oid`, nil)
	define(2995, "pg_catalog.pg_largeobject_metadata", `oid oid, lomowner oid, lomacl _aclitem`, nil)
	define(3079, "pg_catalog.pg_extension", `oid oid, extname name, extowner oid, extnamespace oid, extrelocatable bool, extversion text,
		extconfig _oid, extcondition _text`, nil)
	define(3118, "pg_catalog.pg_foreign_table", `ftrelid oid, ftserver oid, ftoptions _text`, nil)
	define(3256, "pg_catalog.pg_policy", `oid oid, polname name, polrelid oid, polcmd char, polpermissive bool, polroles _oid,
		polqual pg_node_tree, polwithcheck pg_node_tree`, nil)
	define(3350, "pg_catalog.pg_partitioned_table", `partrelid oid, partstrat char, partnatts int2, partdefid oid, partattrs int2vector,
		partclass oidvector, partcollation oidvector, partexprs pg_node_tree`, nil)
	define(3381, "pg_catalog.pg_statistic_ext", `oid oid, stxrelid oid, stxname name, stxnamespace oid, stxowner oid, stxkeys int2vector,
		stxstattarget int2, stxkind _char, stxexprs pg_node_tree`, nil)
	define(3466, "pg_catalog.pg_event_trigger", `oid oid, evtname name, evtevent name, evtowner oid, evtfoid oid, evtenabled char,
		evttags _text`, nil)
	define(3501, "pg_catalog.pg_enum", `oid oid, enumtypid oid, enumsortorder float4, enumlabel name`, nil)
	define(3541, "pg_catalog.pg_range", `rngtypid oid, rngsubtype oid, rngmultitypid oid, rngcollation oid, rngsubopc oid,
		rngcanonical regproc, rngsubdiff regproc`, nil)
	define(3596, "pg_catalog.pg_seclabel", `objoid oid, classoid oid, objsubid int4, provider text, label text`, nil)
	define(3600, "pg_catalog.pg_ts_dict", `oid oid, dictname name, dictnamespace oid, dictowner oid, dicttemplate oid,
		dictinitoption text`, nil)
	define(3601, "pg_catalog.pg_ts_parser", `oid oid, prsname name, prsnamespace oid, prsstart regproc, prstoken regproc, prsend regproc,
		prsheadline regproc, prslextype regproc`, nil)
	define(3602, "pg_catalog.pg_ts_config", `oid oid, cfgname name, cfgnamespace oid, cfgowner oid, cfgparser oid`, nil)
	define(3764, "pg_catalog.pg_ts_template", `oid oid, tmplname name, tmplnamespace oid, tmplinit regproc, tmpllexize regproc`, nil)
	define(6100, "pg_catalog.pg_subscription", `oid oid, subdbid oid, subskiplsn pg_lsn, subname name, subowner oid, subenabled bool,
		subbinary bool, substream char, subtwophasestate char, subdisableonerr bool, subpasswordrequired bool, subrunasowner bool,
		subfailover bool, subconninfo text, subslotname name, subsynccommit text, subpublications _text, suborigin text`, nil)
	define(6104, "pg_catalog.pg_publication", `oid oid, pubname name, pubowner oid, puballtables bool, pubinsert bool, pubupdate bool,
		pubdelete bool, pubtruncate bool, pubviaroot bool, pubgencols char`, nil)
	define(6106, "pg_catalog.pg_publication_rel", `oid oid, prpubid oid, prrelid oid, prqual pg_node_tree, prattrs int2vector`, nil)
	define(6237, "pg_catalog.pg_publication_namespace", `oid oid, pnpubid oid, pnnspid oid`, nil)
	define(6243, "pg_catalog.pg_parameter_acl", `oid oid, parname text, paracl _aclitem`, nil)
	define(12018, "pg_catalog.pg_policies", `schemaname name, tablename name, policyname name, permissive text, roles _name, cmd text,
		qual text, with_check text`, nil)
	define(12048, "pg_catalog.pg_sequences", `schemaname name, sequencename name, sequenceowner name, data_type regtype, start_value int8,
		min_value int8, max_value int8, increment_by int8, cycle bool, cache_size int8, last_value int8`, nil)
	define(12053, "pg_catalog.pg_stats", `schemaname name, tablename name, attname name, inherited bool, null_frac float4, avg_width int4,
		n_distinct float4, most_common_vals anyarray, most_common_freqs _float4, histogram_bounds anyarray, correlation float4,
		most_common_elems anyarray, most_common_elem_freqs _float4, elem_count_histogram _float4, range_length_histogram anyarray,
		range_empty_frac float4, range_bounds_histogram anyarray`, nil)
	define(12081, "pg_catalog.pg_available_extensions", `name name, default_version text, installed_version text, comment text`, nil)
	define(12085, "pg_catalog.pg_available_extension_versions", `name name, version text, installed bool, superuser bool, trusted bool,
		relocatable bool, schema name, requires _name, comment text`, nil)
	define(12338, "pg_catalog.pg_user_mappings", `umid oid, srvid oid, srvname name, umuser oid, usename name, umoptions _text`, nil)
	define(13459, "information_schema.referential_constraints", `constraint_catalog name, constraint_schema name, constraint_name name,
		unique_constraint_catalog name, unique_constraint_schema name, unique_constraint_name name, match_option varchar, update_rule varchar,
		delete_rule varchar`, nil)
	define(13506, "information_schema.sequences", `sequence_catalog name, sequence_schema name, sequence_name name, data_type varchar,
		numeric_precision int4, numeric_precision_radix int4, numeric_scale int4, start_value varchar, minimum_value varchar,
		maximum_value varchar, increment varchar, cycle_option varchar`, nil)
	define(13560, "information_schema.triggers", `trigger_catalog name, trigger_schema name, trigger_name name, event_manipulation varchar,
		event_object_catalog name, event_object_schema name, event_object_table name, action_order int4, action_condition varchar,
		action_statement varchar, action_orientation varchar, action_timing varchar, action_reference_old_table name,
		action_reference_new_table name, action_reference_old_row name, action_reference_new_row name, created timestamptz`, nil)
}
