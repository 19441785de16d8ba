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

  # Every file is still loaded, since one may define what the others share.
  def self.narrow(list)
    return unless File.exist?(list)

    files = File.read(list, encoding: "UTF-8").split("\n")
    return if files.none? { |file| file.end_with?(".rb") }

    RSpec.configure do |config|
      config.filter_run_excluding(rerun_file_path: ->(file) { !files.include?(File.expand_path(file)) })
    end
    File.write(File.join(__dir__, "narrowed"), "")
  end

  narrow(File.join(__dir__, "only-lines"))
  ENV["SPEC_OPTS"] = ENV["SPEC_OPTS"].to_s.sub(/--require "#{Regexp.escape(__dir__)}[^"]*"/, "")
  emit("begin")
  at_exit { finish if Process.pid == PID }
end
