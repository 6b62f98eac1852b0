package funcs

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// A search matches a pattern one path element at a time.
type search struct {
	root  string
	found map[string]bool
	work  size
}

func (f folder) fileset(args []cty.Value) (cty.Value, error) {
	s := search{root: f.join(args[0].AsString()), found: map[string]bool{}}
	if err := s.expand(args[1].AsString()); err != nil {
		return cty.NilVal, err
	}
	if len(s.found) == 0 {
		return cty.SetValEmpty(cty.String), nil
	}
	var names []cty.Value
	for name := range s.found {
		names = append(names, cty.StringVal(name))
	}
	return cty.SetVal(names), nil
}

// expand searches for each alternative of "{a,b}", the innermost first.
func (s *search) expand(pattern string) error {
	s.work.bytes += float64(len(pattern))
	open := strings.LastIndex(pattern, "{")
	if open < 0 || strings.HasSuffix(pattern[:open], `\`) {
		return s.match(".", strings.Split(path.Clean(pattern), "/"))
	}
	choices, rest, closed := strings.Cut(pattern[open+1:], "}")
	if !closed {
		return errors.New("the pattern has a { without its }")
	}
	for choice := range strings.SplitSeq(choices, ",") {
		if err := s.work.check(); err != nil {
			return err
		}
		if err := s.expand(pattern[:open] + choice + rest); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) match(at string, pattern []string) error {
	s.work.values++
	if err := s.work.check(); err != nil {
		return err
	}
	if len(pattern) == 0 {
		if info, err := os.Stat(filepath.Join(s.root, at)); err == nil && info.Mode().IsRegular() {
			s.found[at] = true
		}
		return nil
	}
	head, rest := pattern[0], pattern[1:]
	if !strings.ContainsAny(head, `*?[\`) {
		return s.match(path.Join(at, head), rest)
	}
	if head == "**" {
		if err := s.match(at, rest); err != nil {
			return err
		}
		rest = pattern
	}
	// What cannot be listed holds no match.
	entries, _ := os.ReadDir(filepath.Join(s.root, at))
	s.work.values += float64(len(entries))
	for _, entry := range entries {
		matched, err := path.Match(strings.ReplaceAll(head, "[!", "[^"), entry.Name())
		if matched {
			err = s.match(path.Join(at, entry.Name()), rest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
