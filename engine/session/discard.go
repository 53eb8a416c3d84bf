package session

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// discard has nothing to do for PLANS and SEQUENCES: a plan never outlasts what it was made from, and no number is held back.
func (x *execution) discard(discard *ast.Discard) error {
	switch {
	case discard.What == "TEMP":
		return x.editor().DropTemporary()
	case discard.What != "ALL":
		return nil
	case x.inBlock():
		return sqlerr.New(pgerrcode.ActiveSQLTransaction, "DISCARD ALL cannot run inside a transaction block")
	}
	if err := x.reset(setting.User, false); err != nil {
		return err
	}
	x.closePortals(anyPortal)
	x.deallocateAll()
	x.unlockSession()
	x.values.ResetAll()
	if err := x.editor().DropTemporary(); err != nil {
		return err
	}
	x.release()
	return x.commit(x.ctx, x.client)
}
