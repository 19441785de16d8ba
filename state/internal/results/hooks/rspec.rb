# SPEC_OPTS loads this into RSpec, beside the project's formatters. events.go describes a report's lines.
module NotchResults
  REPORT = File.join(__dir__, "reports", "#{Process.pid}-#{Time.now.nsec}.events")
  PID = Process.pid

  # The project's bundle may want another version of the json gem than a require here would load.
  def self.quote(text)
    utf8 = text.to_s.dup.force_encoding("UTF-8").scrub
    '"' + utf8.gsub(/["\\\x00-\x1f]/) { |c| format("\\u%04x", c.ord) } + '"'
  end

  def self.emit(event, more = {})
    fields = { runner: "rspec", event: event }.merge(more).map { |key, value| "#{quote(key)}:#{quote(value)}" }
    File.open(REPORT, "a") { |file| file.puts("{#{fields.join(",")}}") }
  end

  def self.outcome(result)
    return result.status unless result.status == :pending

    result.pending_exception ? "expected_failure" : "skipped"
  end

  def self.finish
    RSpec.world.filtered_examples.values.flatten.each do |example|
      file = File.expand_path(example.metadata[:rerun_file_path] || example.file_path)
      result = example.execution_result
      next emit("unfinished", file: file) unless result.status

      emit("test", file: file, name: example.full_description, outcome: outcome(result))
    end
    emit("broken") if RSpec.world.non_example_failure
    emit("end")
  end

  ENV["SPEC_OPTS"] = ENV["SPEC_OPTS"].to_s.sub(/--require "#{Regexp.escape(__dir__)}[^"]*"/, "")
  emit("begin")
  at_exit { finish if Process.pid == PID }
end
