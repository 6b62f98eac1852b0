package cloud

// Status tells whether a section of a snapshot can be relied on.
type Status string

// The states of a section. Only in a Read one does absence mean anything.
const (
	NotAsked Status = ""
	Read     Status = "read"
	// Denied is a refusal, or a list that policy may have emptied.
	Denied Status = "denied"
	// Failed is a time-out, a server error or an answer that made no sense.
	Failed Status = "failed"
	// Absent means that the cloud does not offer the service.
	Absent Status = "absent"
	// NoLogin means that no login is set up for a cloud which the plan only borders on.
	NoLogin Status = "no-login"
)

// A Section is one answer of a cloud, or the reason why there is none.
type Section[T any] struct {
	Status Status `json:"status"`
	// Reason is a clause such as "placement answered 403 Forbidden".
	Reason string `json:"reason,omitempty"`
	Data   T      `json:"data,omitzero"`
}

// Known returns a section that was read.
func Known[T any](data T) Section[T] { return Section[T]{Status: Read, Data: data} }

// OK reports whether the section was read.
func (s Section[T]) OK() bool { return s.Status == Read }

// Edit returns the section with other data, if it was read. The function must leave
// its argument as it is.
func (s Section[T]) Edit(edit func(T) T) Section[T] {
	if s.OK() {
		s.Data = edit(s.Data)
	}
	return s
}

// Why says, as a clause, why the section was not read.
func (s Section[T]) Why() string {
	if s.Status == NotAsked {
		return "the snapshot does not hold it"
	}
	return s.Reason
}

// A Quota is a limit and its present use, reservations included.
type Quota struct {
	// Limit is negative where there is none.
	Limit int64 `json:"limit"`
	Used  int64 `json:"used"`
}
