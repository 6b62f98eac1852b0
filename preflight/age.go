package preflight

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// checkAge dates a report, and adds a gap if the snapshot is older than the options allow.
func checkAge(result *report.Report, snapshot *cloud.Snapshot, options Options) {
	if len(result.Targets) == 0 {
		return
	}
	result.TakenAt = snapshot.TakenAt
	age := cmp.Or(options.Now, time.Now()).Sub(snapshot.TakenAt)
	if options.MaxAge <= 0 || age <= options.MaxAge {
		return
	}
	file := "the snapshot"
	renew := "take a new snapshot"
	// A snapshot has this time only if its age is that of a capacity file.
	if !snapshot.FinishedAt.IsZero() {
		file = "the capacity file"
		renew = "ask the cloud's operator for a newer file"
	}
	result.Unchecked = append(result.Unchecked, report.Unchecked{
		Rule: rule.StaleSnapshot.Name,
		Reason: fmt.Sprintf("%s is %s old, and the cloud may have changed since; the limit is %s",
			file, shortDuration(age.Round(time.Second)), shortDuration(options.MaxAge)),
		Cure: renew + ", or allow an older one with --max-age DURATION (0 allows any age)",
	})
}

// shortDuration writes a duration as --max-age takes it. From an hour on, seconds are left out.
func shortDuration(d time.Duration) string {
	hours := d / time.Hour
	minutes := d % time.Hour / time.Minute
	switch {
	case hours > 0 && minutes > 0:
		return fmt.Sprintf("%dh%dm", hours, minutes)
	case hours > 0:
		return fmt.Sprintf("%dh", hours)
	case minutes > 0 && d%time.Minute == 0:
		return fmt.Sprintf("%dm", minutes)
	}
	return d.String()
}
