package kafka

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"jmsgate/semantics"
)

// plan lists the topics that the needs come to, and says which names Kafka cannot take.
func (o Options) plan(needs semantics.Needs) ([]topicSpec, error) {
	specs, names := o.bookkeeping(), slices.Clone(needs.Stores)
	for _, c := range needs.Collections {
		names = append(names, c.Pattern)
	}
	var problems []error
	for _, name := range slices.DeleteFunc(names, semantics.Destination.IsPattern) {
		spec, err := o.specOf(name)
		if err != nil {
			problems = append(problems, err)
		} else if !slices.ContainsFunc(specs, func(other topicSpec) bool { return other.name == spec.name }) {
			specs = append(specs, spec)
		}
	}
	return specs, errors.Join(problems...)
}

// rights are those that the gateway needs on a topic, beside the right to create it.
func (spec topicSpec) rights() []kmsg.ACLOperation {
	rights := []kmsg.ACLOperation{kmsg.ACLOperationDescribe, kmsg.ACLOperationDescribeConfigs, kmsg.ACLOperationRead, kmsg.ACLOperationWrite}
	if spec.trimmed {
		rights = append(rights, kmsg.ACLOperationDelete) // for DeleteRecords
	}
	return rights
}

// rightName spells an operation as kafka-acls.sh does.
func rightName(right kmsg.ACLOperation) (name string) {
	for word := range strings.SplitSeq(right.String(), "_") {
		name += word[:1] + strings.ToLower(word[1:])
	}
	return name
}

// Describe lists what an administrator must make and grant, as commands. It does no I/O.
func Describe(o Options, needs semantics.Needs) string {
	o = o.withDefaults()
	specs, err := o.plan(needs)
	var text strings.Builder
	if err != nil {
		fmt.Fprintf(&text, "# %s\n", strings.ReplaceAll(err.Error(), "\n", "\n# "))
	}
	text.WriteString("# Topics. A client's topic that exists already is used as it is.\n")
	for _, spec := range specs {
		o.describeTopic(&text, spec)
	}
	text.WriteString("\n# Rights.\n")
	o.describeRights(&text, "--transactional-id "+o.Prefix+prefixed, kmsg.ACLOperationDescribe, kmsg.ACLOperationWrite)
	o.describeRights(&text, "--topic "+o.Prefix+prefixed, o.andCreate(topicSpec{trimmed: true}.rights())...)
	for _, spec := range specs {
		if !strings.HasPrefix(spec.name, o.Prefix) {
			o.describeRights(&text, "--topic "+spec.name, o.andCreate(spec.rights())...)
		}
	}
	for _, c := range needs.Collections {
		for _, resource := range resourcesOf(c.Pattern) {
			o.describeRights(&text, resource, kmsg.ACLOperationDescribe, kmsg.ACLOperationDescribeConfigs, kmsg.ACLOperationRead)
		}
	}
	return text.String()
}

const prefixed = " --resource-pattern-type prefixed"

// resourcesOf covers the topics that a wildcard can match.
func resourcesOf(pattern semantics.Destination) []string {
	words := strings.Split(pattern.Name, ".")
	i := slices.IndexFunc(words, semantics.IsWildcard)
	switch stem := strings.Join(words[:max(i, 0)], "."); {
	case i < 0 || strings.ContainsFunc(stem, illegal):
		return nil
	case i == 0:
		return []string{"--topic '*'"}
	case words[i] == ">":
		return []string{"--topic " + stem, "--topic " + stem + "." + prefixed}
	default:
		return []string{"--topic " + stem + "." + prefixed}
	}
}

func (o Options) andCreate(rights []kmsg.ACLOperation) []kmsg.ACLOperation {
	if o.Create {
		return append(rights, kmsg.ACLOperationCreate)
	}
	return rights
}

func (o Options) describeTopic(text *strings.Builder, spec topicSpec) {
	fmt.Fprintf(text, "kafka-topics.sh --bootstrap-server %s --create --if-not-exists --topic %s --partitions %d", strings.Join(o.Brokers, ","), spec.name, spec.partitions)
	if o.ReplicationFactor > 0 {
		fmt.Fprintf(text, " --replication-factor %d", o.ReplicationFactor)
	}
	for _, set := range []map[string]string{spec.required, spec.wished, o.replicated()} {
		for _, name := range slices.Sorted(maps.Keys(set)) {
			fmt.Fprintf(text, " --config %s=%s", name, set[name])
		}
	}
	text.WriteString("\n")
}

func (o Options) describeRights(text *strings.Builder, resource string, rights ...kmsg.ACLOperation) {
	user := o.SASL.Username
	if user == "" {
		user = "USER"
	}
	fmt.Fprintf(text, "kafka-acls.sh --bootstrap-server %s --add --allow-principal User:%s %s", strings.Join(o.Brokers, ","), user, resource)
	for _, right := range rights {
		fmt.Fprintf(text, " --operation %s", rightName(right))
	}
	text.WriteString("\n")
}
