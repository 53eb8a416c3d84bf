package pgcatalog

import (
	"fmt"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
)

const specificName = "specific_catalog name =database, specific_schema name, specific_name name"

// routineType declares the columns for the type of a result or a parameter, which has no modifier.
func routineType(udt string) string {
	return "data_type varchar, " + nulls("int4", "character_maximum_length character_octet_length") + ", " +
		nulls("name", "character_set_catalog character_set_schema character_set_name collation_catalog collation_schema collation_name") + ", " +
		nulls("int4", "numeric_precision numeric_precision_radix numeric_scale datetime_precision") +
		", interval_type varchar =null, interval_precision int4 =null, " +
		fmt.Sprintf("%[1]s_catalog name =database, %[1]s_schema name =pg_catalog, %[1]s_name name, ", udt) +
		nulls("name", "scope_catalog scope_schema scope_name") + ", maximum_cardinality int4 =null, dtd_identifier name"
}

var resultCastColumns = nulls("varchar", "result_cast_from_data_type result_cast_as_locator") + ", " +
	nulls("int4", "result_cast_char_max_length result_cast_char_octet_length") + ", " +
	nulls("name", `result_cast_char_set_catalog result_cast_char_set_schema result_cast_char_set_name result_cast_collation_catalog
		result_cast_collation_schema result_cast_collation_name`) + ", " +
	nulls("int4", "result_cast_numeric_precision result_cast_numeric_precision_radix result_cast_numeric_scale result_cast_datetime_precision") +
	", result_cast_interval_type varchar =null, result_cast_interval_precision int4 =null, " +
	nulls("name", `result_cast_type_udt_catalog result_cast_type_udt_schema result_cast_type_udt_name result_cast_scope_catalog
		result_cast_scope_schema result_cast_scope_name`) + ", result_cast_maximum_cardinality int4 =null, result_cast_dtd_identifier name =null"

func specific(f *catalog.Object) string { return fmt.Sprint(f.Name, "_", f.OID()) }

func init() {
	define(13497, "information_schema.routines", specificName+`, routine_catalog name =database, routine_schema name, routine_name name,
		routine_type varchar =FUNCTION, `+nulls("name", "module_catalog module_schema module_name udt_catalog udt_schema udt_name")+", "+
		routineType("type_udt")+`, routine_body varchar =SQL, routine_definition varchar, external_name varchar =null,
		external_language varchar =SQL, parameter_style varchar =GENERAL, is_deterministic varchar =NO, sql_data_access varchar =MODIFIES,
		is_null_call varchar, sql_path varchar =null, schema_level_routine varchar =YES, max_dynamic_result_sets int4 =0,
		is_user_defined_cast varchar =null, is_implicitly_invocable varchar =null, security_type varchar =INVOKER, `+
		nulls("name", "to_sql_specific_catalog to_sql_specific_schema to_sql_specific_name")+`, as_locator varchar =NO, created timestamptz =null,
		last_altered timestamptz =null, new_savepoint_level varchar =null, is_udt_dependent varchar =NO, `+resultCastColumns, func(s *Scope, r *Rows) {
		for _, o := range s.objects(ast.Function) {
			f := o.Function
			r.addAbout(o, o.Schema, specific(o), o.Schema, o.Name, dataType(f.Returns), f.Returns.Name(), 0, s.body(sqlRoutine(o)), yesOrNo(f.Strict))
		}
	})
	define(13454, "information_schema.parameters", specificName+`, ordinal_position int4, parameter_mode varchar =IN, is_result varchar =NO,
		as_locator varchar =NO, parameter_name name, `+routineType("udt")+", parameter_default varchar =null", func(s *Scope, r *Rows) {
		for _, o := range s.objects(ast.Function) {
			for i, k := range o.Function.Params {
				r.addAbout(o, o.Schema, specific(o), i+1, OrNull(o.Function.ParamNames[i]), dataType(k), k.Name(), i+1)
			}
		}
	})
}
