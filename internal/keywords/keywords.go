// Package keywords reduces a text to the words by which it is found. It does
// that here, since PostgreSQL's own idea of a letter depends on the server's locale.
package keywords

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	maxWordBytes = 64

	common = " a about after all also am an and any are as at be been but by can could did do does for from get had has have he her here him his" +
		" how i if in into is it its just let me my no not now of on or our please she should so some than that the their them then there these they" +
		" this to too up us user was we were what when where which who why will with would you your ll re ve don "
)

// Of returns a text's distinct keywords in the order in which they come, without
// letter case, accents, common English words or their endings.
func Of(text string) []string {
	found, seen := []string{}, map[string]bool{}
	for run := range strings.FieldsFuncSeq(fold(text), separates) {
		for _, word := range split(run) {
			if len(word) > maxWordBytes || strings.Contains(common, " "+word+" ") || (len(word) == 1 && word[0] > '9') {
				continue
			}
			if word = stem(word); !seen[word] {
				seen[word], found = true, append(found, word)
			}
		}
	}
	return found
}

// Shared counts the keywords of a that are in b.
func Shared(a, b []string) (count int) {
	for _, word := range a {
		if slices.Contains(b, word) {
			count++
		}
	}
	return count
}

func fold(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f { // the accents of Latin, Greek and Cyrillic
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text)))
}

func separates(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// split makes overlapping pairs of a script that has no spaces.
func split(run string) (words []string) {
	for rest := []rune(run); len(rest) > 0; {
		end := slices.IndexFunc(rest, func(r rune) bool { return unspaced(r) != unspaced(rest[0]) })
		if end < 0 {
			end = len(rest)
		}
		if !unspaced(rest[0]) || end == 1 {
			words = append(words, string(rest[:end]))
		} else {
			for i := range end - 1 {
				words = append(words, string(rest[i:i+2]))
			}
		}
		rest = rest[end:]
	}
	return words
}

// stem only has to give the forms of one word the same start.
func stem(word string) string {
	const shortest = 2
	if rest, ok := strings.CutSuffix(word, "ies"); ok && len(rest) > shortest {
		return rest + "y"
	}
	if !strings.HasSuffix(word, "ss") && len(word) > shortest+1 {
		word = strings.TrimSuffix(word, "s")
	}
	for _, ending := range []string{"ing", "ed", "e"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= shortest && strings.ContainsAny(rest, "aeiouy") {
			return rest
		}
	}
	return word
}
