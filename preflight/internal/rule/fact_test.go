package rule

import (
	"slices"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
)

var unseen = Limitation{Text: "it is unseen"}

func emptyCheck() *Check { return NewCheck(apply.New(nil, apply.Phase{}), &cloud.Snapshot{}, Full) }

func rulesWithGaps(check *Check) (names []string) {
	for _, gap := range check.Gaps {
		names = append(names, gap.Rule)
	}
	return names
}

func TestAFactWithoutAValueIsAGapOfEveryRuleThatReadsIt(t *testing.T) {
	denied := Read(cloud.Section[int]{Status: cloud.Denied, Data: 7}, "the thing", Cure{})
	for name, fact := range map[string]Fact[int]{
		"the zero fact":    {},
		"an unknown":       Unknown[int](unseen),
		"an unread one":    Read(cloud.Section[int]{}, "the thing", Cure{}),
		"a denied section": denied,
		"a mapped one":     Map(denied, func(int) int { return 7 }),
		"a chained one":    Then(Known(7), func(int) Fact[int] { return denied }),
		"a fallback":       FirstSet(Known(0), denied, Known(7)),
		"a derived one that ignores the unknown": Derive(func(r Reader) int {
			value, _ := denied.Get(r)
			return value + 7
		}),
	} {
		check := emptyCheck()
		for _, kind := range []Kind{QuotaExceeded, NotFound} {
			if value, known := fact.Get(check.Pass(kind)); known || value != 0 {
				t.Errorf("%s has the value %d", name, value)
			}
		}
		if got := rulesWithGaps(check); !slices.Equal(got, []string{QuotaExceeded.Name, NotFound.Name}) {
			t.Errorf("%s is a gap of %q", name, got)
		}
	}
}

func TestAnAssumptionIsListedOnlyIfItsFactIsRead(t *testing.T) {
	assumed := Map(Derive(func(r Reader) int {
		r.Assume("the ratio is 1")
		return 1
	}), func(ratio int) int { return 2 * ratio })
	check := emptyCheck()
	assumed.Get(Aside)
	if len(check.Assumptions) > 0 {
		t.Errorf("assumes %q", check.Assumptions)
	}
	if value, _ := assumed.Get(check.Pass(NoValidHost)); value != 2 || len(check.Assumptions) != 1 {
		t.Errorf("got %d, assuming %q", value, check.Assumptions)
	}
}

func TestAListGivesWhatIsKnownAndFilesTheRest(t *testing.T) {
	var list List[string]
	list.Add("known")
	Unknown[string](unseen).Get(&list)
	check := emptyCheck()
	if items := list.Get(check.Pass(NotFound)); len(items) != 1 || !check.HasGap(NotFound.Name, unseen) {
		t.Errorf("got %q with the gaps %+v", items, check.Gaps)
	}
}
