package activemq

import (
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/magiconair/properties"
)

var placeholder = regexp.MustCompile(`\$\{[^}]*\}`)

// readPlaceholders reads the files that Spring fills ${NAME} from.
func (im *importer) readPlaceholders(root *element) {
	im.placeholders = properties.NewProperties()
	im.placeholders.DisableExpansion = true
	for _, beans := range root.children {
		for _, bean := range beans.children {
			if bean.name != "bean" || !strings.Contains(bean.take("class"), "PlaceholderConfigurer") {
				continue
			}
			bean.whole = true
			for _, value := range bean.find("value") {
				if file := im.readBeside(value, path.Base(value.text)); file != nil {
					im.placeholders.Merge(file)
				}
			}
		}
	}
}

// readBeside returns nil, with a note, if the properties file cannot be read.
func (im *importer) readBeside(e *element, name string) *properties.Properties {
	loader := properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}
	file, err := loader.LoadFile(filepath.Join(im.folder, name))
	if err != nil {
		im.note(e, "%s is not beside this file, or cannot be read", name)
		return nil
	}
	return file
}

// text takes an attribute and fills it in. One that cannot be filled in is empty, and gets a note.
func (im *importer) text(e *element, attribute string) string {
	known := true
	text := placeholder.ReplaceAllStringFunc(e.take(attribute), func(reference string) string {
		name, fallback, hasFallback := strings.Cut(strings.Trim(reference, "${}"), ":")
		known = known && (hasFallback || im.placeholders.GetString(name, "") != "")
		return im.placeholders.GetString(name, fallback)
	})
	if !known {
		im.note(e, "%s of <%s> has a ${placeholder} whose value is not known", attribute, e.name)
		return ""
	}
	return text
}

func (im *importer) flag(e *element, attribute string, absent bool) bool {
	if text := im.text(e, attribute); text != "" {
		return strings.EqualFold(text, "true")
	}
	return absent
}

func (im *importer) number(e *element, attribute string, absent float64) float64 {
	text := im.text(e, attribute)
	n, err := strconv.ParseFloat(text, 64)
	if err == nil {
		return n
	}
	if text != "" {
		im.note(e, "%s of <%s> is not a number", attribute, e.name)
	}
	return absent
}
