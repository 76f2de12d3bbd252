Rails.application.routes.draw { resources :plans, only: :update }
