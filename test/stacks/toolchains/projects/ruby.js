import { each } from "./each.js";

const rubyModule = (size) => `module Calc\n  def self.size(n)\n    ${size}\n  end\nend\n`;
const RUBY = { tools: ["ruby", "bundle"], fixed: "n.abs", install: "bundle install --local 2>&1" };

export const rspec = {
  ...RUBY,
  proof: "Calc negative",
  files: (size, tests) => ({
    Gemfile: 'gem "rspec"\n',
    "lib/calc.rb": rubyModule(size),
    "spec/calc_spec.rb": `require "calc"

RSpec.describe Calc do
${each(tests, (name, n, wanted) => `  it "${name}" do\n    expect(Calc.size(${n})).to eq(${wanted})\n  end`)}
end
`,
  }),
};

export const minitest = {
  ...RUBY,
  proof: "CalcTest > test_negative",
  files: (size, tests) => ({
    Gemfile: 'gem "minitest"\ngem "rake"\n',
    Rakefile: 'require "rake/testtask"\n\nRake::TestTask.new { |task| task.pattern = "test/*_test.rb" }\n',
    "lib/calc.rb": rubyModule(size),
    "test/calc_test.rb": `require "minitest/autorun"
require "calc"

class CalcTest < Minitest::Test
${each(tests, (name, n, wanted) => `  def test_${name}\n    assert_equal ${wanted}, Calc.size(${n})\n  end`)}
end
`,
  }),
};

export const rails = {
  ...RUBY,
  proof: "SizesTest > test_negative",
  files: (size, tests) => ({
    ".gitignore": "/log/\n/tmp/\n",
    Gemfile: 'gem "railties"\n',
    "config.ru": 'require_relative "config/environment"\nrun Rails.application\n',
    "bin/rails": `#!/usr/bin/ruby
APP_PATH = File.expand_path("../config/application", __dir__)
require "bundler/setup"
require "rails/commands"
`,
    "config/application.rb": `require "rails"
require "action_controller/railtie"
require "rails/test_unit/railtie"

class Shop < Rails::Application
  config.load_defaults 6.1
  config.eager_load = false
end
`,
    "config/environment.rb": 'require_relative "application"\nRails.application.initialize!\n',
    "config/routes.rb": 'Rails.application.routes.draw { get "size", to: "sizes#show" }\n',
    "app/controllers/sizes_controller.rb": `class SizesController < ActionController::Base
  def show
    n = params[:n].to_i
    render plain: ${size}
  end
end
`,
    "test/sizes_test.rb": `ENV["RAILS_ENV"] = "test"
require_relative "../config/environment"
require "rails/test_help"

class SizesTest < ActionDispatch::IntegrationTest
${each(tests, (name, n, wanted) => `  test "${name}" do\n    get "/size?n=${n}"\n    assert_equal "${wanted}", response.body\n  end`)}
end
`,
  }),
};
