package session

import "github.com/streamsql/streamsql/exec/plan"

// infer asks for the right first, so that even its errors say nothing of the files.
func (x *execution) infer(path string) (*plan.File, error) {
	if err := x.guard.RequireSuperuser("read a file"); err != nil {
		return nil, err
	}
	inferred, err := x.runtime.Connectors().Files.Infer(x.ctx, path)
	if err != nil {
		return nil, err
	}
	file := &plan.File{Columns: inferred.Columns, Options: map[string]string{}, Zone: x.zone.Name()}
	for _, o := range inferred.Options {
		file.Options[o.Name] = o.Value
	}
	for i := 0; err == nil && i < len(inferred.Notices) && !x.binder.Describing; i++ {
		err = x.Notice(inferred.Notices[i])
	}
	return file, err
}
