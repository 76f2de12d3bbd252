class Subscription < ApplicationRecord
  belongs_to :plan
end
