package session

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/window"
)

// bindFlush returns the stream that a FLUSH names and the time that it gives, where it does.
func (x *execution) bindFlush(flush *ast.Flush) (stream *catalog.Object, to *vector.Vector, err error) {
	if flush.Stream == nil {
		return nil, nil, nil
	}
	if stream, err = x.binder.Catalog.Relation(*flush.Stream); err != nil {
		return nil, nil, err
	}
	if stream.Watermark == nil {
		return nil, nil, sqlerr.New(pgerrcode.WrongObjectType, "%q is not a stream with a watermark", stream.Name).At(flush.Stream.Pos)
	}
	if flush.To == nil {
		return stream, nil, nil
	}
	to, err = x.binder.Constant(flush.To, stream.Columns[stream.Watermark.Column].Type.Kind.Type(), "FLUSH STREAM")
	if to != nil && (to.IsNull(0) || datetime.IsInfinite(to.Words[0])) {
		return nil, nil, sqlerr.New(pgerrcode.DatetimeFieldOverflow, "a watermark must be a finite time").At(flush.To.Position())
	}
	return stream, to, err
}

func (x *execution) flush(flush *ast.Flush) error {
	stream, to, err := x.bindFlush(flush)
	if err == nil && stream != nil {
		err = x.guard.Permit(stream, catalog.Maintain)
	}
	if err != nil {
		return err
	}
	if stream != nil && x.txn.explicit {
		return sqlerr.New(pgerrcode.ActiveSQLTransaction, "FLUSH STREAM cannot run inside a transaction block")
	}
	if err := x.checkWritable(flush); stream != nil && err != nil {
		return err
	}
	if err := x.CommitImplicit(); err != nil {
		return err
	}
	x.release()
	var watermark int64
	switch {
	case stream == nil:
		return x.runtime.Flush(x.ctx)
	case to == nil:
		watermark, err = x.runtime.CloseWindows(x.ctx, stream)
	default:
		watermark, err = x.runtime.MoveWatermark(x.ctx, stream, to.Words[0])
	}
	if err != nil {
		return err
	}
	if watermark == window.Start {
		return x.Notice(sqlerr.Notice("stream %q has no watermark yet", stream.Name))
	}
	time := &vector.Vector{Kind: stream.Columns[stream.Watermark.Column].Type.Kind, Words: []int64{watermark}}
	return x.Notice(sqlerr.Notice("the watermark of stream %q is %s", stream.Name, form.Format(time, 0, x.zone)))
}
