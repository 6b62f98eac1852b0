package source

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/tffit/tffit/cloud"
)

func TestSectionOf(t *testing.T) {
	for _, c := range []struct {
		err    error
		status cloud.Status
		reason string
	}{
		{Answered("nova", 403), cloud.Denied, "nova answered 403 Forbidden"},
		{Answered("nova", 404), cloud.Failed, "nova answered 404 Not Found"},
		{Answered("nova", 599), cloud.Failed, "nova answered 599"},
		{Unanswered("nova", context.DeadlineExceeded), cloud.Failed, "nova did not answer in time"},
		{Absent("no %s", "cinder"), cloud.Absent, "no cinder"},
		{fmt.Errorf("aws: %w", NoLogin("no region")), cloud.NoLogin, "aws: no region"},
		{errors.New("anything else"), cloud.Failed, "anything else"},
	} {
		got := SectionOf("a part of the answer", c.err)
		want := cloud.Section[string]{Status: c.status, Reason: c.reason}
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if back := SectionOf(DataOf(got)); back != want {
			t.Errorf("through DataOf: got %+v, want %+v", back, want)
		}
	}
	if got := SectionOf(DataOf(cloud.Known(7))); got != cloud.Known(7) {
		t.Errorf("a section that was read became %+v", got)
	}
}
