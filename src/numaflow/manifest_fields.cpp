#include "numaflow/manifest_fields.h"

#include <algorithm>

#include "base/text.h"
#include "numaflow/field_builders.h"

namespace windrow {
namespace fields {

Field container() {
  return with_unread(
      mapping("container", "A user's program, written with a Numaflow SDK",
              {text("image", "Its image"),
               list(scalar("command", kVerbatim, "The program; never run unless you ask")),
               list(scalar("args", kVerbatim, "Its arguments")),
               list(with_unread(mapping("env", "Its environment",
                                        {required(scalar("name", kVerbatim, "The variable")),
                                         scalar("value", kVerbatim, "Its value")}),
                                {"valueFrom"}))}),
      {"envFrom", "resources", "volumeMounts", "securityContext", "imagePullPolicy",
       "readinessProbe", "livenessProbe", "ports"});
}

Field retry_strategy() {
  return mapping("retryStrategy",
                 "How a message is tried again that a map or transformer has failed",
                 {mapping("backoff", "The pauses between tries",
                          {scalar("interval", kDuration, "The first pause"),
                           count("steps", "How many tries", 1, UINT32_MAX),
                           text("factor", "By which pauses grow; 1 or more"),
                           scalar("cap", kDuration, "The longest pause"),
                           text("jitter", "From 0 to below 1")}),
                  choice("onFailure", "What follows the last try", {"retry", "fallback", "drop"})});
}

Field filter() {
  return mapping("filter", "Keeps and changes messages by expressions",
                 {repeated(flag("--let")), repeated(flag("--where")),
                  repeated(text("select", "The new value is an object of just these")),
                  text("unnest", "A list in select; each of its items gives a message"),
                  text("value", "The new value is the text of this expression"),
                  text("time", "An expression for the new event time"),
                  repeated(text("keys", "Expressions for the new keys")),
                  repeated(text("tags", "Expressions for the tags that edges ask for"))});
}

Field builtin() {
  return with_unread(mapping("builtin", "A function of Numaflow up to 1.5; windrow has only cat",
                             {required(text("name", "Its name"))}),
                     {"args", "kwargs"});
}

namespace {

Field native_reducer(std::string_view name, std::string_view help) {
  return mapping(
      name, help,
      {repeated(flag("--by")), flag("--dedupe-by"), repeated(flag("--having")), flag("--top"),
       flag("--partial"), flag("--start-field"), flag("--end-field"), flag("--max-field")});
}

Field window() {
  const auto length = [](std::string_view name, std::string_view option, std::string_view help) {
    Field field = flag_as(name, option, kLength);
    field.help = help;
    return required(field);
  };
  constexpr std::string_view kHowLong = "How long each window is, such as 60s";
  const Field streaming = scalar("streaming", kSwitch, "The container gives results as it goes");
  return mapping(
      "window", "Which windows there are",
      {kind(mapping("fixed", "Windows that follow one another",
                    {length("length", "--fixed", kHowLong), streaming})),
       kind(mapping("sliding", "Windows that overlap",
                    {length("length", "--sliding", kHowLong),
                     length("slide", "--sliding", "How often one starts"), streaming})),
       kind(mapping("cumulate", "Fixed windows that grow by steps",
                    {length("length", "--cumulate", kHowLong),
                     length("step", "--cumulate", "By how much it grows")})),
       kind(mapping(
           "session", "A key's rows until none comes for a while",
           {flag_as("timeout", "--session", kLength), flag("--max-length"),
            flag("--merge-touching", kSwitch), flag_as("gapField", "--session-gap-field")})),
       kind(mapping("trailing", "The time up to each row",
                    {length("length", "--trailing", kHowLong)})),
       kind(flag("--global", kMapping)),
       kind(mapping("accumulator", "Hands each key's messages to a container",
                    {required(scalar("timeout", kPeriod, "A key that is quiet this long ends"))})),
       flag("--tz"), flag("--offset"), flag("--week-start")});
}

Field group_by() {
  Field storage = with_unread(mapping("storage", "For a cluster; a container needs it", {}),
                              {"persistentVolumeClaim", "emptyDir", "no_store"});
  for (Field& field : storage.fields) field = kind(field);
  return mapping(
      "groupBy", "Makes this a reduce vertex",
      {required(window()),
       mapping("panes", "When results are given, as in Beam",
               {flag("--trigger"), flag("--allowed-lateness"), flag_as("mode", "--panes")}),
       scalar("keyed", kSwitch, "Group by the messages' keys too"),
       scalar("allowedLateness", kDuration, "Give each window's result this much later"), storage});
}

Field udf() {
  return mapping("udf", "A function of messages, or with groupBy, of windows",
                 {container(), filter(),
                  with(native_reducer("aggregate", "Sums up the rows of each window and key"),
                       {repeated(flag("--agg")), flag("--fill", kSwitch), flag("--fill-for"),
                        flag("--session-extent", kSwitch)}),
                  native_reducer("assign", "Gives each row once for each of its windows"),
                  builtin(), group_by(), retry_strategy()});
}

/// Those that the pipeline and each vertex have.
Fields tuning() {
  return {mapping("limits", "For a cluster; windrow's results do not depend on them",
                  {count("readBatchSize", "Messages in a batch", 1),
                   scalar("readTimeout", kDuration, "How long to wait for a batch"),
                   count("bufferMaxLength", "Messages in a buffer"),
                   count("bufferUsageLimit", "How full a buffer may be, in percent"),
                   count("concurrency", "Messages in flight", 1),
                   obstacle("rateLimit", "windrow does not limit rates; leave it out")}),
          mapping("ordered", "For a cluster; windrow always keeps the order",
                  {scalar("enabled", kSwitch, "Keep each key's messages in order")}),
          obstacle("sideInputs",
                   "windrow has no side inputs; leave them out, and let the function read a file")};
}

Field vertex() {
  return with_unread(
      with(mapping("vertices", "The steps",
                   {required(text("name", "Lower-case letters, digits and -")), kind(source()),
                    kind(udf()), kind(sink()), count("partitions", "For a cluster", 0, INT32_MAX)}),
           tuning()),
      {"scale",
       "updateStrategy",
       "containerTemplate",
       "initContainerTemplate",
       "sideInputsContainerTemplate",
       "initContainers",
       "sidecars",
       "volumes",
       "metadata",
       "nodeSelector",
       "tolerations",
       "securityContext",
       "imagePullSecrets",
       "priorityClassName",
       "priority",
       "affinity",
       "serviceAccountName",
       "runtimeClassName",
       "automountServiceAccountToken",
       "dnsPolicy",
       "dnsConfig",
       "resourceClaims"});
}

Field edge() {
  const Field tags =
      mapping("tags", "The tags that a message must have",
              {choice("operator", "Any (default), all or none", {"or", "and", "not"}),
               required(list(text("values", "The tags")))});
  return mapping("edges", "The ways that messages take",
                 {required(text("from", "A vertex")), required(text("to", "A vertex")),
                  mapping("conditions", "Which messages pass; all by default", {required(tags)}),
                  choice("onFull", "What to do when the next vertex is behind",
                         {"retryUntilSuccess", "discardLatest"})});
}

Field watermark() {
  Field delay = flag_as("maxDelay", "--delay", kDuration);
  delay.help =
      "Close windows this far behind the newest row; 0s by default, and none over files that end";
  return mapping(
      "watermark", "When windows close",
      {delay, scalar("disabled", kSwitch, "Nothing is late, and results come at the end of input"),
       flag("--idle"), flag("--max-jump"), flag_as("field", "--watermark-field"),
       flag("--clock-field"), flag("--processing-time", kSwitch),
       mapping("idleSource", "Moves the watermark of a quiet source",
               {required(scalar("threshold", kPeriod, "After this long with no message")),
                required(scalar("incrementBy", kPeriod, "By this much at each step")),
                scalar("stepInterval", kDuration, "The time between steps"),
                scalar("initSourceDelay", kPeriod, "The wait for a first message")})});
}

Field run() {
  return mapping("run", "Options of the whole run; those on the command line win",
                 {flag("--checkpoint"), flag("--checkpoint-every", kPeriod), flag("--metrics"),
                  flag("--warn-after", kPeriod), flag("--threads", kCount), flag("--stats"),
                  flag("--late"), flag("--on-late"), flag("--on-error"), flag("--rejects"),
                  flag("--max-memory"), flag("--max-record-size"), flag("--max-nesting"),
                  flag("--max-expression-depth"), flag("--max-results-per-row")});
}

Field document() {
  const Field metadata = with_unread(
      mapping("metadata", "Names the pipeline",
              {required(text("name", "Lower-case letters, digits and -"))}),
      {"namespace", "labels", "annotations", "generateName", "uid", "resourceVersion", "generation",
       "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "ownerReferences",
       "finalizers", "managedFields", "selfLink"});
  const Field spec = with_unread(
      with(mapping("spec", "The pipeline",
                   {run(), watermark(), required(list(vertex())), required(list(edge()))}),
           tuning()),
      {"interStepBufferServiceName", "interStepBuffer", "lifecycle", "templates"});
  return with_unread(
      mapping("the manifest", "A Numaflow Pipeline, with windrow's own fields",
              {required(choice("apiVersion", "Numaflow's", {kManifestVersion.data()})),
               required(choice("kind", "Only a Pipeline can be run", {"Pipeline"})),
               required(metadata), required(spec)}),
      {"status"});
}

}  // namespace
}  // namespace fields

const ManifestField* ManifestField::find(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &ManifestField::name);
  return found == fields.end() ? nullptr : &*found;
}

const ManifestField& ManifestField::at(std::string_view path) const {
  const ManifestField* field = this;
  for (const std::string_view step : split(path, '.')) field = field->find(step);
  return *field;
}

std::vector<std::string> ManifestField::names() const {
  std::vector<std::string> all;
  for (const ManifestField& field : fields) all.push_back(field.name);
  return all;
}

std::vector<std::string> ManifestField::names_with(Need wanted) const {
  std::vector<std::string> all;
  for (const ManifestField& field : fields) {
    if (field.need == wanted) all.push_back(field.name);
  }
  return all;
}

const ManifestField& manifest_fields() {
  static const ManifestField document = fields::document();
  return document;
}

}  // namespace windrow
