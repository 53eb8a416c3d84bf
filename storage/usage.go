package storage

// Usage is bytes of the data directory's disk. Floor is zero if the file system does not tell its size.
type Usage struct{ Stored, Free, Floor int64 }

// Disk returns how much there is now. Stored leaves out the journal.
func (s *Store) Disk() Usage {
	free, floor := s.files.Room()
	return Usage{int64(s.data.Metrics().DiskSpaceUsage()), free, floor}
}
