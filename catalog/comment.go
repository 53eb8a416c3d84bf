package catalog

// KeepComments gives an object that is being made those of the one that it replaces.
func (o *Object) KeepComments(old *Object) {
	o.Comment = old.Comment
	for _, was := range old.Columns {
		if position := o.ColumnNamed(was.Name); position >= 0 {
			o.Columns[position].Comment = was.Comment
		}
	}
}
