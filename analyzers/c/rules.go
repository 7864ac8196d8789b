package c

import (
	"context"
	"slices"

	"github.com/diffgate/diffgate/analyzers/c/internal/check"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/defect"
)

var catalog = []diffgate.Rule{
	{
		ID:      check.MissingRelease,
		Summary: "A path leaves memory, a handle, a reference or a lock unreleased",
		Help: "Other paths of the function release the value, or its earlier version did on this one, or the call that " +
			"made it is known to need a release. This path neither releases it nor hands it on.\n\n" +
			"Release it before the jump, or go to the label that does.",
		Bad: `int greet(int peer)
{
	struct buf *out = buf_new();
	if (buf_add(out, "hello") < 0)
		return -1;
	buf_send(out, peer);
	buf_free(out);
	return 0;
}`,
		Good: `int greet(int peer)
{
	struct buf *out = buf_new();
	if (buf_add(out, "hello") < 0) {
		buf_free(out);
		return -1;
	}
	buf_send(out, peer);
	buf_free(out);
	return 0;
}`,
	},
	{
		ID:      check.NullDereference,
		Summary: "A pointer that may be null is dereferenced",
		Help: "The function has just found the pointer to be null, or it comes untested from a call whose other callers " +
			"test it, or the change removes the test that guarded this use.\n\n" +
			"Test it first. If it cannot be null, assert that.",
		Bad: `int length(struct node *node)
{
	if (!node)
		warn("no node");
	return node->length;
}`,
		Good: `int length(struct node *node)
{
	if (!node)
		return 0;
	return node->length;
}`,
	},
	{
		ID:      check.UseAfterRelease,
		Summary: "A pointer is used after a call has released it",
		Help: "The call frees the pointer on every path that gives this result, itself or through its callees.\n\n" +
			"Take what you need before the release.",
		Bad: `struct node *pop(struct node *node)
{
	free(node);
	return node->next;
}`,
		Good: `struct node *pop(struct node *node)
{
	struct node *next = node->next;
	free(node);
	return next;
}`,
	},
	{
		ID:      check.DoubleRelease,
		Summary: "A value is released twice",
		Help: "One path releases the value twice, itself or through its callees, or the change stops resetting a pointer " +
			"that outlives its release.\n\n" +
			"Remove one release, or set the pointer to null after the first.",
		Bad: `void finish(char *name, int failed)
{
	if (failed)
		free(name);
	free(name);
}`,
		Good: `void finish(char *name, int failed)
{
	free(name);
}`,
	},
}

func (a *analyzer) describe(id string) diffgate.Rule {
	rule := a.order().Describe(defect.Own, id)
	if i := slices.IndexFunc(catalog, func(own diffgate.Rule) bool { return own.ID == id }); i >= 0 {
		own := catalog[i]
		rule.Severity, rule.Language = diffgate.SeverityWarning, "c"
		rule.Summary, rule.Help, rule.Bad, rule.Good = own.Summary, own.Help, own.Bad, own.Good
	}
	return rule
}

func (a *analyzer) rules(context.Context) (rules []diffgate.Rule, _ error) {
	for _, rule := range catalog {
		rules = append(rules, a.describe(rule.ID))
	}
	return rules, nil
}
